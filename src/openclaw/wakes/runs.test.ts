import { expect, it } from "vitest";
import { runEnded } from "./runs.ts";

const hostSaying = (...states) => ({ subagent: { run() {}, waitForRun: async () => states.shift() } });
const never = new AbortController().signal;

it("waits through the ends of its own waits, and through an error that the host is retrying", async () => {
  const states = [
    { status: "pending" },
    { status: "timeout" },
    { status: "timeout", endedAt: 1, pendingError: true },
  ];
  const runtime = hostSaying(...states, { status: "error", error: "The last word." });
  await expect(runEnded(runtime, "run", never)).rejects.toThrow("The last word.");
});

it("fails when the run's own time limit ended it", async () => {
  await expect(runEnded(hostSaying({ status: "timeout", endedAt: 1 }), "run", never)).rejects.toThrow(
    "timeout",
  );
});

it("stops waiting when told to", async () => {
  await expect(runEnded(hostSaying({ status: "timeout" }), "run", AbortSignal.abort())).rejects.toThrow(
    "aborted",
  );
});
