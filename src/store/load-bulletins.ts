import type { Selectable } from "kysely";
import { type Bulletin, type Position, POSITIONS, type Subscriber, type Vote } from "../core/bulletin.ts";
import { BulletinError } from "../common/errors.ts";
import type { AnswerText, QuestionText } from "../core/events.ts";
import { isBit, isImported, isNames, isRound, isState, isTime, parseColumn } from "./shapes.ts";
import type { Tx } from "./store.ts";
import type { AnswersTable } from "./tables.ts";

/** A bulletin as the rules see it, with what the store keeps beside it. */
export interface Stored {
  seq: number;
  bulletin: Bulletin;
  salt: string;
  conversation: string | null;
  relatedIds: string[];
  /** Fields of its summary that an import kept as they were. */
  imported: Record<string, unknown> | null;
  /** When a held call was read. Its approval lapses with no event, so a view needs the time. */
  readAtMs?: number;
}

export interface StoredAnswer extends Vote, AnswerText {
  /** Differs from `position` only where an import had some other text. */
  statedPosition: string | null;
}

export interface StoredRevision extends Omit<QuestionText, "attachments"> {
  revision: number;
  atMs: number;
}

const VOTE_COLUMNS = [
  "bulletin_seq",
  "agent_id",
  "round",
  "revision",
  "position",
  "choice",
  "late",
  "sealed",
  "digest",
  "created_at",
] as const;

const knownPosition = (text: string | null): Position | null =>
  POSITIONS.find((each) => each === text) ?? null;

const voteOf = (row: Pick<Selectable<AnswersTable>, (typeof VOTE_COLUMNS)[number]>): Vote => ({
  agentId: row.agent_id,
  round: row.round,
  revision: row.revision,
  position: knownPosition(row.position),
  choice: row.choice,
  late: row.late === 1,
  sealed: row.sealed === 1,
  digest: row.digest,
  atMs: row.created_at,
});

/** A bulletin that cannot be read, and the table that holds the fault. */
export interface Damaged {
  seq: number;
  id: string;
  table: "bulletins" | "subscribers" | "answers" | "revisions" | "history" | "wakes";
}

export const damageError = ({ id, table }: Omit<Damaged, "seq">): BulletinError =>
  new BulletinError(
    "database_corrupt",
    `The stored state of bulletin ${id} is damaged. Restore a backup, or repair its row in the table "${table}".`,
  );

/** Without any body or answer text, in the order of `seqs`. For a listing, which goes on past the damaged. */
export async function loadReadable(
  { db, nowMs }: Tx,
  seqs: number[],
): Promise<{ readable: Stored[]; damaged: Damaged[] }> {
  if (seqs.length === 0) return { readable: [], damaged: [] };
  const rows = await db
    .selectFrom("bulletins")
    .select(["seq", "id", "board", "salt", "conversation", "related", "state", "imported"])
    .where("seq", "in", seqs)
    .execute();
  const loaded = new Map<number, Stored>();
  const damaged: Damaged[] = [];
  for (const { seq, id, board, salt, conversation, ...json } of rows) {
    const state = parseColumn<Bulletin>(json.state, isState);
    const relatedIds = parseColumn<string[]>(json.related, isNames);
    const imported = parseColumn<Stored["imported"]>(json.imported ?? "null", isImported);
    if (state?.id === id && state.board === board && relatedIds && imported !== undefined) {
      const bulletin = { ...state, subscribers: [], votes: [] };
      loaded.set(seq, {
        seq,
        salt,
        conversation,
        bulletin,
        relatedIds,
        imported,
        ...(state.heldCall && { readAtMs: nowMs }),
      });
    } else damaged.push({ seq, id, table: "bulletins" });
  }
  function setAside(seq: number, table: Damaged["table"]): void {
    const stored = loaded.get(seq);
    if (stored) damaged.push({ seq, id: stored.bulletin.id, table });
    loaded.delete(seq);
  }

  const subscribers = await db
    .selectFrom("subscribers")
    .select(["bulletin_seq", "agent_id", "joined_in", "active"])
    .where("bulletin_seq", "in", seqs)
    .execute();
  // Sorted here, since the engines collate text differently.
  for (const row of subscribers.toSorted((a, b) => (a.agent_id < b.agent_id ? -1 : 1))) {
    if (!isRound(row.joined_in) || !isBit(row.active)) setAside(row.bulletin_seq, "subscribers");
    const subscriber: Subscriber = {
      agentId: row.agent_id,
      joinedIn: row.joined_in,
      active: row.active === 1,
    };
    loaded.get(row.bulletin_seq)?.bulletin.subscribers.push(subscriber);
  }

  const votes = await db
    .selectFrom("answers")
    .select(VOTE_COLUMNS)
    .where("bulletin_seq", "in", seqs)
    .orderBy("id")
    .execute();
  for (const row of votes) {
    const sound =
      isRound(row.round) &&
      Number.isInteger(row.revision) &&
      isTime(row.created_at) &&
      isBit(row.late) &&
      isBit(row.sealed);
    if (!sound) setAside(row.bulletin_seq, "answers");
    loaded.get(row.bulletin_seq)?.bulletin.votes.push(voteOf(row));
  }

  return { readable: seqs.flatMap((seq) => loaded.get(seq) ?? []), damaged };
}

/** Like `loadReadable`, but throws if one is damaged, so that no rule acts as if it did not exist. */
export async function loadBulletins(tx: Tx, seqs: number[]): Promise<Stored[]> {
  const { readable, damaged } = await loadReadable(tx, seqs);
  if (damaged[0]) throw damageError(damaged[0]);
  return readable;
}

export async function loadBulletin(tx: Tx, seq: number): Promise<Stored> {
  const [stored] = await loadBulletins(tx, [seq]);
  if (!stored) throw new Error(`No bulletin has the key ${seq}.`);
  return stored;
}

/** Loads it for a change: no other write can touch it until this transaction ends. */
export async function lockBulletin(tx: Tx, seq: number): Promise<Stored> {
  await tx.lock(`bulletin:${seq}`);
  return loadBulletin(tx, seq);
}

/** Sealed ones included: pass them through `sightOf` before they reach a reader. */
export async function loadAnswers({ db }: Tx, seq: number): Promise<StoredAnswer[]> {
  const rows = await db
    .selectFrom("answers")
    .selectAll()
    .where("bulletin_seq", "=", seq)
    .orderBy("id")
    .execute();
  return rows.map((row) => ({
    ...voteOf(row),
    statedPosition: row.position,
    body: row.body,
    reservations: row.reservations,
    model: row.model,
  }));
}

export function loadRevisions({ db }: Tx, seq: number): Promise<StoredRevision[]> {
  return db
    .selectFrom("revisions")
    .select(["revision", "topic", "body", "note", "created_at as atMs"])
    .where("bulletin_seq", "=", seq)
    .orderBy("revision")
    .execute();
}
