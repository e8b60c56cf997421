import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { tempDir } from "../../../test/support/board.ts";
import { openSqlite } from "./open.ts";

it.each([
  [
    "one after another",
    async (write) => {
      for (let count = 0; count < 20; count += 1) await write();
    },
  ],
  ["all at once", (write) => Promise.all(Array.from({ length: 20 }, write))],
])("lets the event loop turn every 30 ms, among transactions of 10 ms that come %s", async (_, writeAll) => {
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
  await writeAll(() => store.write(async () => void (turns.push(turn), (nowMs += 10))));
  clearImmediate(timer);
  expect(Math.max(...turns.map((each) => turns.filter((other) => other === each).length))).toBe(3);
});
