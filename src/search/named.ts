import { type Boards, findByIdOrTail } from "../store/find-bulletins.ts";
import type { Tx } from "../store/store.ts";
import { inScope, type Scope } from "./scope.ts";

/** The bulletin on a `visible` board whose id is the query, whatever the filters. Or else those in scope whose id ends with it. */
export async function findNamed(tx: Tx, query: string, scope: Scope, visible: Boards): Promise<number[]> {
  // An id is often pasted with the quotes or the full stop that stood around it.
  const typed = query.trim().replace(/^["'`“]|["'`”.,]{1,2}$/g, "");
  const found = await findByIdOrTail(tx, typed.toWellFormed(), visible);
  const exact = found.find(({ id }) => id.toLowerCase() === typed.toLowerCase());
  if (exact) return [exact.seq];
  const seqs = found.map(({ seq }) => seq);
  if (seqs.length === 0) return [];
  const rows = await tx.db
    .selectFrom("bulletins")
    .select("seq")
    .where("seq", "in", seqs)
    .where(inScope(scope))
    .orderBy("seq", "desc")
    .execute();
  return rows.map(({ seq }) => seq);
}
