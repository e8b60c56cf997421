import { expect, onTestFinished, vi } from "vitest";
import { chatCouriers } from "../../../src/chat/couriers.ts";
import { digestChore, morningChore } from "../../../src/chat/alerts/digest.ts";
import { NOON_MS, testBoard } from "../board.ts";

const CHAT_KINDS = ["thread", "alert", "notify"];

/** A real board and worker, sending through the real client library to a stand-in, all on one fake clock. */
export async function chatRig(
  start,
  { settings = {}, timeoutMs = 50_000, home = undefined, buttons = false } = {},
) {
  // The stand-ins and Discord's library read the system's date.
  vi.useFakeTimers({ toFake: ["Date"], now: NOON_MS });
  onTestFinished(() => void vi.useRealTimers());
  const chat = await start();
  onTestFinished(chat.close);
  const base = {
    ...chat.settings,
    bulletinBoardChannel: chat.channels.board,
    escalationChannel: chat.channels.alerts,
    operators: [chat.operator],
  };
  const board = testBoard({ settings: { ...base, ...settings }, home });
  const startWorker = () =>
    board.worker(
      chatCouriers(board.board, {
        host: chat.host,
        timeoutMs,
        ...(buttons && { findButtonObstacle: () => null }),
      }),
      {
        chores: [digestChore(board.board), morningChore(board.board)],
        random: () => 1,
      },
    );
  const worker = startWorker();

  function advance(ms: number) {
    board.advance(ms);
    vi.setSystemTime(board.clock.nowMs);
  }

  const rows = (state: string) =>
    board.board.store.read(({ db }) =>
      db
        .selectFrom("outbox")
        .selectAll()
        .where("state", "=", state)
        .where("kind", "in", CHAT_KINDS)
        .orderBy("id")
        .execute(),
    );

  /** Delivers, moving the clock from one due time to the next, until nothing is left or `ms` have passed. */
  async function runFor(ms: number, through = worker) {
    const endMs = board.clock.nowMs + ms;
    for (;;) {
      await through.drain();
      const nextMs = Math.min(
        ...(await rows("pending")).map((row) => row.due_at).filter((dueMs) => dueMs > board.clock.nowMs),
      );
      if (nextMs > endMs) return;
      advance(nextMs - board.clock.nowMs);
    }
  }

  const inChannel = (name: string) => chat.messages.filter(({ channel }) => channel === chat.channels[name]);

  return {
    ...board,
    chat,
    worker,
    startWorker,
    workerFor: board.worker,
    advance,
    rows,
    runFor,
    inChannel,
    configure: (more) => board.configure({ ...base, ...more }),
    async deliver(through = worker) {
      await runFor(20 * 60_000, through);
      expect(await rows("pending")).toEqual([]);
    },
    /** A consensus that one agent opposes to the end. `between` runs after each act. */
    async deliberate(between = async () => {}, args = {}) {
      const id = await board.post({ protocol: "consensus", body: "The question.", ...args });
      for (const [act, word] of [
        [board.respond, "response"],
        [board.critique, "critique"],
      ]) {
        for (const [agent, position] of [
          ["ada", "align"],
          ["bo", "oppose"],
          ["cy", "partial"],
        ]) {
          await between();
          await act(agent, id, position, { response: `${agent}'s ${word}.` });
        }
      }
      await between();
      return id;
    },
  };
}

export const ownOf = (messages) =>
  messages
    .map(({ own }) => own)
    .join("\n")
    .replaceAll("\u200B", "");
export const quotedOf = (messages) => messages.map(({ quoted }) => quoted).join("\n");

/** What a thread quotes of `deliberate`, in order: the question, each answer, then the standing ones again. */
export const DELIBERATION = [
  "The question.",
  ...["response", "critique"].flatMap((word) => [
    `ada's ${word}.`,
    `bo's ${word}.`,
    `cy's ${word}.`,
    "cy's reservation",
  ]),
  "bo's critique.",
  "cy's critique.",
  "cy's reservation",
];
