import { expect, it } from "vitest";
import { DAY_MS } from "../../core/policy.ts";
import { deleteIdleSessionsChore } from "./sessions.ts";
import { createHostWaker } from "./waker.ts";

const CONFIG = { plugins: { entries: { "bulletin-tools": { hooks: { allowConversationAccess: true } } } } };

/** Wakes an agent on a host that forgets a session's figures when it is deleted. */
async function wakeOnce({ mode = "focused", calls = ["respond"], status = "ok", entry = {} }) {
  let deleted = false;
  const runtime = {
    config: { current: () => CONFIG },
    agent: { session: { getSessionEntry: () => (deleted ? undefined : entry) } },
    subagent: {
      async run({ sessionKey }) {
        for (const name of calls) waker.noteCall(sessionKey, name);
        return { runId: "run" };
      },
      waitForRun: async () => ({ status }),
      deleteSession: async () => void (deleted = true),
    },
  };
  const waker = createHostWaker({ runtime }, {});
  const wake = { key: "k", agentId: "db", bulletinId: "b", round: "discussion", mode, timeLeftMs: 1000 };
  const report = await waker.wake(wake, new AbortController().signal).catch(({ facts }) => facts);
  return { report, deleted };
}

it.each(["ok", "error"])(
  "reports what a turn that ended in %s cost, cached input included",
  async (status) => {
    const entry = {
      modelProvider: "p",
      model: "m",
      inputTokens: 20,
      cacheRead: 100,
      outputTokens: 30,
      estimatedCostUsd: 0.5,
    };
    expect(await wakeOnce({ status, entry })).toEqual({
      report: { model: "p/m", usage: { inputTokens: 120, outputTokens: 30, cost: 0.5 } },
      deleted: true,
    });
  },
);

it("reports as null what the host does not know", async () => {
  const { report } = await wakeOnce({ entry: { inputTokens: 0, estimatedCostUsd: 0 } });
  expect(report.usage).toEqual({ inputTokens: null, outputTokens: null, cost: null });
});

it.each([
  ["focused", [], true],
  ["focused", ["post", "respond"], false],
  ["full", ["critique"], true],
  ["full", ["list"], false],
])("after a %s wake that called %j, deleting its session is %s", async (mode, calls, deleted) => {
  expect(await wakeOnce({ mode, calls })).toMatchObject({ deleted });
});

it("later deletes the wakes' sessions that have been idle for a day, and no others", async () => {
  const session = (label, idleMs, pluginOwnerId = "bulletin-tools") => ({
    sessionKey: `agent:main:bulletin:${label}`,
    entry: { updatedAt: Date.now() - idleMs, pluginOwnerId },
  });
  const sessions = [
    session("a:discussion:full:1", 2 * DAY_MS),
    session("b:discussion:full:1", DAY_MS / 2),
    session("c:discussion:full:1", 2 * DAY_MS, "another"),
    session("nightly", 2 * DAY_MS),
  ];
  const deleted = [];
  await deleteIdleSessionsChore({
    config: { current: () => CONFIG },
    agent: { session: { listSessionEntries: () => sessions } },
    subagent: { deleteSession: async ({ sessionKey }) => deleted.push(sessionKey) },
  }).run();
  expect(deleted).toEqual([sessions[0].sessionKey]);
});
