import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { tempDir } from "../../../test/support/board.ts";
import { yieldBeforeOperation } from "../event-loop.ts";
import { openSqlite } from "./open.ts";

it.each([
  [
    "one after another",
    async (write) => {
      for (let count = 0; count < 20; count += 1) await write();
    },
    11,
  ],
  ["all at once", (write) => Promise.all(Array.from({ length: 20 }, write)), 11],
  [
    "in operations of two",
    async (write) => {
      for (let count = 0; count < 10; count += 1) await yieldBeforeOperation().then(write).then(write);
    },
    4,
  ],
])(
  "lets the event loop turn among transactions of 9.5 ms that come %s",
  async (_, writeAll, mostInOneTurn) => {
    const store = await openSqlite(join(tempDir(), "board.db"));
    onTestFinished(() => store.close());
    // A slice that an earlier test began ends with this turn.
    await new Promise(setImmediate);
    let nowMs = Math.ceil(process.uptime() * 1000);
    const clock = vi.spyOn(process, "uptime").mockImplementation(() => nowMs / 1000);
    onTestFinished(() => clock.mockRestore());
    const turns = [];
    let turn = 0;
    let timer = setImmediate(function count() {
      turn += 1;
      timer = setImmediate(count);
    });
    await writeAll(() => store.write(async () => void (turns.push(turn), (nowMs += 9.5))));
    clearImmediate(timer);
    expect(Math.max(...turns.map((each) => turns.filter((other) => other === each).length))).toBe(
      mostInOneTurn,
    );
  },
);
