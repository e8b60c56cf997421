import { sql } from "kysely";
import { type Bulletin, POSITIONS } from "../core/bulletin.ts";
import { type Change, readChange } from "./history.ts";
import { among, selectTuples } from "./select-tuples.ts";
import { isImported, isNames, isRound, isState, isTime, parseColumn } from "./shapes.ts";
import type { Tx } from "./store.ts";
import type { Spending } from "./wakes.ts";

/** What statistics read of a bulletin. Its subscribers and votes are in no order, and votes have no digest. */
export interface Counted {
  seq: number;
  bulletin: Bulletin;
  salt: string;
  /** Oldest first, less the post and each answer that led to nothing else. */
  changes: Change[];
}

const isBit = (value: unknown): boolean => value === 0 || value === 1;

/** Sets aside the same bulletins as `loadReadable` does, and those with a damaged change. */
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
      loaded.set(seq, { seq, bulletin, salt, changes: [] });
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

  return { counted: [...loaded.values()], damaged };
}

export interface CountedWake extends Spending {
  seq: number;
  agentId: string;
  startedAtMs: number;
}

export async function loadCountedWakes(tx: Tx, seqs: number[]): Promise<CountedWake[]> {
  const columns = [
    "bulletin_seq",
    "agent_id",
    "started_at",
    "tokens",
    "input_tokens",
    "output_tokens",
    "cost_nanos",
  ] as const;
  const rows = await selectTuples(tx, "wakes", columns, among("bulletin_seq", seqs));
  return rows.map(([seq, agentId, startedAtMs, tokens, input_tokens, output_tokens, cost_nanos]) => {
    return { seq, agentId, startedAtMs, tokens, input_tokens, output_tokens, cost_nanos };
  });
}
