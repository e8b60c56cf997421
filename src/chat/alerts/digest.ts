import { startOfYesterday } from "../../account/views/morning.ts";
import type { Board } from "../../board/board.ts";
import { findChannels } from "../../board/access/channels.ts";
import type { Settings } from "../../config/settings.ts";
import type { Bulletin } from "../../core/bulletin.ts";
import { DAY_MS, MINUTE_MS } from "../../core/policy.ts";
import { posterWaitOf } from "../../core/situation.ts";
import type { Chore } from "../../delivery/courier.ts";
import { hasHeldCall } from "../../store/list-bulletins.ts";
import { readMark, writeMark } from "../../store/marks.ts";
import { hasPendingDigest } from "../../store/outbox/lanes.ts";
import { enqueue } from "../../store/outbox/enqueue.ts";
import { isState, parseColumn } from "../../store/shapes.ts";
import type { Tx } from "../../store/store.ts";
import { findConditionalStates, findEscalatedStates } from "../../store/find-bulletins.ts";

export interface Waiting {
  seq: number;
  board: string;
  sinceMs: number;
}

/** An objection to a person's or a script's own review pages nobody, then or later. */
const isOwnersDispute = (bulletin: Bulletin): boolean =>
  bulletin.escalation?.reason === "opposed" && !posterWaitOf(bulletin).pagesOperators;

const longestFirst = (rows: { seq: number; board: string; state: string }[]): Waiting[] =>
  rows
    .flatMap(({ seq, board, state }) => {
      const bulletin = parseColumn<Bulletin>(state, isState);
      if (!bulletin || isOwnersDispute(bulletin)) return [];
      return [{ seq, board, sinceMs: (bulletin.escalation ?? bulletin.closure)?.atMs ?? 0 }];
    })
    .toSorted((a, b) => a.sinceMs - b.sinceMs || a.seq - b.seq);

/** By escalation channel: the escalated bulletins, and then those with open conditions. */
export async function findWaiting(tx: Tx, settings: Settings): Promise<Map<string, Waiting[]>> {
  const waiting = [
    ...longestFirst(await findEscalatedStates(tx)),
    ...longestFirst(await findConditionalStates(tx)),
  ];
  const byChannel = new Map<string, Waiting[]>();
  for (const each of waiting) {
    const channel = findChannels(settings, each.board).escalationChannel;
    if (channel === null) continue;
    if (!byChannel.has(channel)) byChannel.set(channel, []);
    byChannel.get(channel)?.push(each);
  }
  return byChannel;
}

const digestMarkName = (channel: string): string => `digest/${channel}`;

/** A channel's digest is due a day after its last one, once something there has waited a day. */
async function findReminders(tx: Tx, settings: Settings): Promise<string[]> {
  const due: string[] = [];
  for (const [channel, waiting] of await findWaiting(tx, settings)) {
    const lastMs = Number(await readMark(tx, digestMarkName(channel)));
    if (waiting.some(({ sinceMs }) => Math.max(lastMs, sinceMs) + DAY_MS <= tx.nowMs)) due.push(channel);
  }
  return due;
}

const MORNING_HOUR = 7;

export const listBoardsOf = ({ boards }: Settings, channel: string): string[] =>
  [...boards.values()]
    .filter(({ escalationChannel }) => escalationChannel === channel)
    .map(({ name }) => name);

/** It is also due each morning, in this process's time zone, if a call has been held and settled since the last. */
async function findMornings(tx: Tx, settings: Settings): Promise<string[]> {
  const beforeMs = new Date(tx.nowMs).setHours(MORNING_HOUR, 0, 0, 0);
  if (tx.nowMs < beforeMs) return [];
  const due: string[] = [];
  const channels = [...settings.boards.values()].flatMap(({ escalationChannel }) => escalationChannel ?? []);
  for (const channel of new Set(channels)) {
    const afterMs = Number(await readMark(tx, digestMarkName(channel)));
    const span = { afterMs, beforeMs, closedSinceMs: startOfYesterday(tx.nowMs) };
    if (afterMs < beforeMs && (await hasHeldCall(tx, span, listBoardsOf(settings, channel))))
      due.push(channel);
  }
  return due;
}

const queueDigests = (board: Board, findDue: typeof findReminders): Chore => ({
  everyMs: 5 * MINUTE_MS,
  async run() {
    const settings = board.settings();
    if ((await board.store.read((tx) => findDue(tx, settings))).length === 0) return;
    await board.store.write(async (tx) => {
      await tx.lock("digest");
      for (const channel of await findDue(tx, settings)) {
        await writeMark(tx, digestMarkName(channel), String(tx.nowMs));
        const lane = `alert/${channel}`;
        // Queue one digest at most, or a long outage would end in a pile of them.
        if (await hasPendingDigest(tx, lane)) continue;
        const key = `${digestMarkName(channel)}/${tx.nowMs}`;
        await enqueue(tx, [
          { kind: "alert", payload: { reason: "digest", channel }, key, lane, bulletinSeq: null },
        ]);
      }
    });
  },
});

export const digestChore = (board: Board): Chore => queueDigests(board, findReminders);
export const morningChore = (board: Board): Chore => queueDigests(board, findMornings);
