import { randomBytes } from "node:crypto";
import {
  type Bulletin,
  countOpenConditions,
  listAttached,
  nextDueMs,
  optionsOf,
  revisionOf,
  type Vote,
} from "../core/bulletin.ts";
import type { AnswerText, BulletinEvent, QuestionText } from "../core/events.ts";
import { looseKeyOf } from "../core/question.ts";
import { pendingOf } from "../core/tally.ts";
import { encodeActor } from "./actors.ts";
import { insertAttachments } from "./attachments.ts";
import { reverseId } from "./find-bulletins.ts";
import type { Stored } from "./load-bulletins.ts";
import type { Tx } from "./store.ts";
import type { Status } from "./tables.ts";

const statusOf = ({ closure }: Bulletin): Status => (closure ? "closed" : "open");

function stateOf({ subscribers: _subscribers, votes: _votes, ...state }: Bulletin): string {
  return JSON.stringify(state);
}

const changingColumns = (bulletin: Bulletin) => ({
  status: statusOf(bulletin),
  waiting_on: bulletin.waitingOn,
  resolution: bulletin.closure?.resolution ?? null,
  closed_at: bulletin.closure?.atMs ?? null,
  next_due_at: nextDueMs(bulletin),
  open_conditions: countOpenConditions(bulletin),
  state: stateOf(bulletin),
});

async function insertRevision(
  tx: Tx,
  seq: number,
  bulletin: Bulletin,
  { attachments = [], ...text }: QuestionText,
  atMs: number,
): Promise<void> {
  const row = { bulletin_seq: seq, revision: revisionOf(bulletin), created_at: atMs, ...text };
  // A held call's approval is found by its exact key, which no post by hand can share. Its loose keys have a table.
  const key =
    bulletin.heldCall?.key ??
    looseKeyOf({ ...text, options: optionsOf(bulletin), attachments: listAttached(bulletin) });
  await tx.db
    .insertInto("revisions")
    .values({ ...row, text_key: key })
    .execute();
  await insertAttachments(tx, seq, attachments);
}

export async function insertAnswer(
  { db }: Tx,
  seq: number,
  vote: Omit<Vote, "position"> & { position: string | null },
  text: AnswerText,
): Promise<void> {
  const { agentId, round, revision, position, choice, late, sealed, digest, atMs } = vote;
  const row = { bulletin_seq: seq, agent_id: agentId, round, revision, position, choice, digest, ...text };
  await db
    .insertInto("answers")
    .values({ ...row, late: +late, sealed: +sealed, created_at: atMs })
    .execute();
}

/** Writes the rows that differ, and only those, so that one answer costs the same on any roster. */
async function saveSubscribers(
  { db }: Tx,
  seq: number,
  before: Bulletin | null,
  after: Bulletin,
): Promise<void> {
  const status = statusOf(after);
  const owed = new Set(before ? pendingOf(before) : []);
  const owes = new Set(pendingOf(after));
  const unchanged = new Set(before && statusOf(before) === status ? before.subscribers : []);
  const rows = after.subscribers
    .filter((each) => !unchanged.has(each) || owed.has(each.agentId) !== owes.has(each.agentId))
    .map(({ agentId, joinedIn, active }) => ({
      bulletin_seq: seq,
      agent_id: agentId,
      joined_in: joinedIn,
      active: +active,
      status,
      owes: +owes.has(agentId),
    }));
  if (rows.length === 0) return;
  await db
    .insertInto("subscribers")
    .values(rows)
    .onConflict((conflict) =>
      conflict.columns(["bulletin_seq", "agent_id"]).doUpdateSet(({ ref }) => ({
        joined_in: ref("excluded.joined_in"),
        active: ref("excluded.active"),
        status: ref("excluded.status"),
        owes: ref("excluded.owes"),
        unread_at: null,
      })),
    )
    .execute();
}

/** Rounds are unsealed and reopened whole, so a few statements cover any number of answers. */
async function saveFlags({ db }: Tx, seq: number, before: Vote[], after: Vote[]): Promise<void> {
  const groups = new Map<string, { like: Vote; wasLate: boolean; agentIds: string[] }>();
  for (const [index, old] of before.entries()) {
    const vote = after[index];
    if (!vote || (vote.late === old.late && vote.sealed === old.sealed)) continue;
    const name = [vote.round, vote.revision, old.late, vote.late, vote.sealed].join();
    const group = groups.get(name) ?? { like: vote, wasLate: old.late, agentIds: [] };
    group.agentIds.push(vote.agentId);
    groups.set(name, group);
  }
  for (const { like, wasLate, agentIds } of groups.values()) {
    await db
      .updateTable("answers")
      .set({ late: +like.late, sealed: +like.sealed })
      .where("bulletin_seq", "=", seq)
      .where("round", "=", like.round)
      .where("revision", "=", like.revision)
      .where("late", "=", +wasLate)
      .where("agent_id", "in", agentIds)
      .execute();
  }
}

export interface NewBulletin extends Pick<Stored, "bulletin" | "conversation" | "relatedIds" | "imported"> {
  text: QuestionText;
  postKey: string | null;
}

/** Writes the bulletin, its first revision and its subscribers. Answers are `insertAnswer`'s. */
export async function insertBulletin(tx: Tx, { text, postKey, ...kept }: NewBulletin): Promise<Stored> {
  const { bulletin, conversation, relatedIds, imported } = kept;
  const salt = randomBytes(12).toString("base64url");
  const { seq } = await tx.db
    .insertInto("bulletins")
    .values({
      ...changingColumns(bulletin),
      id: bulletin.id,
      id_tail: reverseId(bulletin.id),
      board: bulletin.board,
      protocol: bulletin.protocol,
      poster: encodeActor(bulletin.poster),
      parent_id: bulletin.parentId,
      created_at: bulletin.createdAtMs,
      post_key: postKey,
      salt,
      conversation,
      related: JSON.stringify(relatedIds),
      imported: imported && JSON.stringify(imported),
    })
    .returning("seq")
    .executeTakeFirstOrThrow();
  await insertRevision(tx, seq, bulletin, text, bulletin.createdAtMs);
  await saveSubscribers(tx, seq, null, bulletin);
  const commands = (bulletin.heldCall?.commands ?? []).map((each, place) => ({
    bulletin_seq: seq,
    place,
    ...each,
  }));
  if (commands.length > 0) await tx.db.insertInto("held_commands").values(commands).execute();
  return { ...kept, seq, salt };
}

export async function updateBulletin(
  tx: Tx,
  { seq, bulletin: before }: Stored,
  after: Bulletin,
  events: BulletinEvent[],
): Promise<void> {
  if (events.some(({ type }) => type !== "answered")) {
    const columns = { ...changingColumns(after), ...(after.closure && { post_key: null }) };
    await tx.db.updateTable("bulletins").set(columns).where("seq", "=", seq).execute();
  }
  await saveSubscribers(tx, seq, before, after);
  await saveFlags(tx, seq, before.votes, after.votes);
  for (const event of events) {
    if ((event.type === "amended" || event.type === "contested") && event.text)
      await insertRevision(tx, seq, after, event.text, tx.nowMs);
    // The answer that ends a round is unsealed by the time that it is written.
    if (event.type === "answered") await insertAnswer(tx, seq, after.votes.at(-1) ?? event.vote, event.text);
  }
}
