import { expect, it, onTestFinished, vi } from "vitest";
import { ENGINE, testBoard } from "../../test/support/board.ts";
import { stepsOn } from "./steps.ts";

/** Whether other work that was waiting got a turn before `work` ended. */
async function yields(work) {
  let served = false;
  const waiting = setImmediate(() => (served = true));
  await work();
  clearImmediate(waiting);
  return served;
}

it.runIf(ENGINE === "sqlite")("yields only once a post has had its usual steps", async () => {
  // The store also yields after a slice of time, which a slow machine would use up.
  const uptime = vi.spyOn(process, "uptime").mockReturnValue(0);
  onTestFinished(() => uptime.mockRestore());
  const { board, ok } = testBoard();
  const body = "The old queue drops messages under load, and the new one has been tried for a month.";
  const post = (topic) => ok("operator", "post", { topic, body, subscribers: ["db"] });
  await post("Move billing to the new queue?");
  expect(await yields(() => post("Move search to the new queue?"))).toBe(false);

  const step = stepsOn(board.store, 1);
  expect(await yields(() => step(async () => null))).toBe(false);
  expect(await yields(() => step(async () => null))).toBe(true);
});
