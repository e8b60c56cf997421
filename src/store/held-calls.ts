import type { Stored } from "./load-bulletins.ts";
import { readMark, writeMark } from "./marks.ts";
import { isFollowers, parseColumn } from "./shapes.ts";
import type { Tx } from "./store.ts";

// A hook that waits on a held call gives the agent the outcome itself, so the outbox rows that would tell the agent wait for it.
// Call these with the bulletin locked.

const markName = (seq: number): string => `hook_waits/${seq}`;

export const followerLane = (seq: number, agentId: string): string => `follow/${seq}/${agentId}`;

/** The poster's move is a wake, and a poster is never woken for anything else. */
const pendingTells = ({ db }: Tx, { seq, bulletin }: Stored) =>
  db
    .updateTable("outbox")
    .where("bulletin_seq", "=", seq)
    .where("kind", "in", ["tell", "wake"])
    .where("recipient", "=", bulletin.poster.id)
    .where("lane", "not like", followerLane(seq, "%"))
    .where("state", "=", "pending");

/** Keeps back the rows that tell the poster until then. If the hook is killed, they go out at that time. */
export const startHookWait = (tx: Tx, seq: number, untilMs: number): Promise<void> =>
  writeMark(tx, markName(seq), String(untilMs));

export async function deferTellsToHook(tx: Tx, stored: Stored): Promise<void> {
  const untilMs = Number(await readMark(tx, markName(stored.seq)));
  if (untilMs > tx.nowMs) await pendingTells(tx, stored).set({ due_at: untilMs }).execute();
}

/** Drops the rows that tell the poster if the hook has `told` it how things stand, and otherwise lets them go. */
export async function endHookWait(tx: Tx, stored: Stored, told: boolean): Promise<void> {
  await writeMark(tx, markName(stored.seq), null);
  await pendingTells(tx, stored)
    .set(told ? { state: "cancelled", finished_at: tx.nowMs } : { due_at: tx.nowMs })
    .execute();
}

/** The closed held calls that have not run. Inside a JSON string the quotes would be escaped, so no text can match. */
export async function findClosedUnusedCalls({ db }: Tx): Promise<number[]> {
  const rows = await db
    .selectFrom("bulletins")
    .select("seq")
    .where("status", "=", "closed")
    .where("state", "like", '%"usedAtMs":null%')
    .execute();
  return rows.map(({ seq }) => seq);
}

/** An agent whose call was blocked as a variant of an open one, and which is told when that closes. */
export interface Follower {
  agentId: string;
  conversation: string;
}

const followersMark = (seq: number): string => `followers/${seq}`;

const loadFollowers = async (tx: Tx, seq: number): Promise<Follower[]> =>
  parseColumn<Follower[]>((await readMark(tx, followersMark(seq))) ?? "[]", isFollowers) ?? [];

export async function addFollower(tx: Tx, seq: number, follower: Follower): Promise<void> {
  const others = (await loadFollowers(tx, seq)).filter(
    ({ agentId, conversation }) => agentId !== follower.agentId || conversation !== follower.conversation,
  );
  await writeMark(tx, followersMark(seq), JSON.stringify([...others, follower]));
}

/** Gives them, and forgets them. */
export async function takeFollowers(tx: Tx, seq: number): Promise<Follower[]> {
  const followers = await loadFollowers(tx, seq);
  if (followers.length > 0) await writeMark(tx, followersMark(seq), null);
  return followers;
}
