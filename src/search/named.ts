import { findByIdOrTail } from "../store/find-bulletins.ts";
import type { Tx } from "../store/store.ts";
import { inScope, type Scope } from "./scope.ts";

/** The bulletins in scope whose id is the query, or ends with it. */
export async function findNamed(tx: Tx, query: string, scope: Scope): Promise<number[]> {
  // An id is often pasted with the quotes or the full stop that stood around it.
  const typed = query.trim().replace(/^["'`“]|["'`”.,]{1,2}$/g, "");
  const seqs = (await findByIdOrTail(tx, typed.toWellFormed(), scope.boards)).map(({ seq }) => seq);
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
