import { sql } from "kysely";
import { type Bulletin, POSITIONS } from "../core/bulletin.ts";
import { type Change, readChange } from "./history.ts";
import { selectTuples } from "./select-tuples.ts";
import { isImported, isNames, isRound, isState, isTime, parseColumn } from "./shapes.ts";
import type { Tx } from "./store.ts";
import type { Spending } from "./wakes.ts";

/** What statistics read of a bulletin. Its subscribers, votes and wakes are in no order, and votes have no digest. */
export interface Counted {
  bulletin: Bulletin;
  salt: string;
  /** Oldest first, less the post and each answer that led to nothing else. */
  changes: Change[];
  wakes: (Spending & { agentId: string; startedAtMs: number })[];
}

/** `seqs` are in order. A range is quicker to read, and to ask for, than a list. */
function among(column: string, seqs: number[]) {
  const [first = 0, last = -1] = [seqs[0], seqs.at(-1)];
  return last - first + 1 === seqs.length
    ? sql<boolean>`${sql.ref(column)} between ${first} and ${last}`
    : sql<boolean>`${sql.ref(column)} in (${sql.join(seqs)})`;
}

const isBit = (value: unknown): boolean => value === 0 || value === 1;

/** Sets aside the same bulletins as `loadReadable` does, and those with a damaged change or wake. */
export async function loadCounted(
  tx: Tx,
  seqs: number[],
): Promise<{ counted: Counted[]; damaged: string[] }> {
  const loaded = new Map<number, Counted>();
  const damaged: string[] = [];
  const rows = await tx.db
    .selectFrom("bulletins")
    .select(["seq", "id", "board", "salt", "related", "state", "imported"])
    .where(among("seq", seqs))
    .execute();
  for (const { seq, id, board, salt, related, state, imported } of rows) {
    const bulletin = parseColumn<Bulletin>(state, isState);
    const isSound =
      parseColumn(related, isNames) && (imported === null || parseColumn(imported, isImported) !== undefined);
    if (isSound && bulletin?.id === id && bulletin.board === board) {
      bulletin.subscribers = [];
      bulletin.votes = [];
      loaded.set(seq, { bulletin, salt, changes: [], wakes: [] });
    } else damaged.push(id);
  }
  function findOwner(seq: number, isSound: boolean): Counted | undefined {
    const owner = loaded.get(seq);
    if (isSound || !owner) return owner;
    damaged.push(owner.bulletin.id);
    loaded.delete(seq);
    return undefined;
  }
  const owned = among("bulletin_seq", seqs);

  const subscribers = await selectTuples(
    tx,
    "subscribers",
    ["bulletin_seq", "agent_id", "joined_in", "active"],
    owned,
  );
  for (const [seq, agentId, joinedIn, active] of subscribers) {
    const owner = findOwner(seq, isRound(joinedIn) && isBit(active));
    owner?.bulletin.subscribers.push({ agentId, joinedIn, active: active === 1 });
  }

  const votes = await selectTuples(
    tx,
    "answers",
    ["bulletin_seq", "agent_id", "round", "revision", "position", "choice", "late", "sealed", "created_at"],
    owned,
  );
  for (const [seq, agentId, round, revision, stated, choice, late, sealed, atMs] of votes) {
    const isSound =
      isRound(round) && Number.isInteger(revision) && isTime(atMs) && isBit(late) && isBit(sealed);
    const position = POSITIONS.find((each) => each === stated) ?? null;
    findOwner(seq, isSound)?.bulletin.votes.push({
      agentId,
      round,
      revision,
      position,
      choice,
      late: late === 1,
      sealed: sealed === 1,
      digest: "",
      atMs,
    });
  }

  const history = await tx.db
    .selectFrom("history")
    .selectAll()
    .where(owned)
    .where(sql<boolean>`events <> '[{"type":"posted"}]'
      and (events not like '[{"type":"answered"%}]' or events like '%},{"type":%')`)
    .orderBy("bulletin_seq")
    .orderBy("id")
    .execute();
  for (const row of history) {
    const change = readChange(row);
    const owner = findOwner(row.bulletin_seq, change !== null);
    if (change) owner?.changes.push(change);
  }

  const wakes = await selectTuples(
    tx,
    "wakes",
    ["bulletin_seq", "agent_id", "started_at", "tokens", "input_tokens", "output_tokens", "cost_nanos"],
    owned,
  );
  for (const [seq, agentId, startedAtMs, tokens, input_tokens, output_tokens, cost_nanos] of wakes)
    findOwner(seq, isTime(startedAtMs))?.wakes.push({
      agentId,
      startedAtMs,
      tokens,
      input_tokens,
      output_tokens,
      cost_nanos,
    });

  return { counted: [...loaded.values()], damaged };
}
