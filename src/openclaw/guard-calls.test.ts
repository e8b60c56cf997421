import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { tempDir, testBoard } from "../../test/support/board.ts";
import { registerGuards } from "./guard-calls.ts";

// A real gateway holds calls in test/host. These are the states that one is slow to get into.
const GUARDS = 'guards: { shell: { tools: "*", match: "drop table", subscribers: [] } }';
const DROP = { toolName: "exec", params: { command: "drop table t" } };
const LIST = { toolName: "exec", params: { command: "ls" } };

/** The hook of a gateway whose service is not running, unless its board is given. */
function hookOn(settings, running = undefined) {
  vi.stubEnv("BULLETIN_HOME", "");
  onTestFinished(() => vi.unstubAllEnvs());
  const stateDir = tempDir();
  mkdirSync(join(stateDir, "mailroom"));
  const configure = (text) => writeFileSync(join(stateDir, "mailroom/bulletin-config.json"), text);
  configure(settings);
  let handler;
  const runtime = {
    state: { resolveStateDir: () => stateDir },
    config: { current: () => ({}) },
    agent: { resolveAgentWorkspaceDir: () => stateDir },
  };
  registerGuards({ runtime, logger: { warn() {} }, on: (_, given) => (handler = given) }, () => running);
  const blocks = async (event, context = { agentId: "dev" }) =>
    (await handler(event, context))?.block ?? false;
  return { configure, blocks, both: async () => [await blocks(DROP), await blocks(LIST)] };
}

it("keeps the last good guards while the settings are broken", async () => {
  const { configure, both } = hookOn(`{ ${GUARDS} }`);
  expect(await both()).toEqual([true, false]);
  configure("{ oops");
  expect(await both()).toEqual([true, false]);
});

it.each([
  ["guarded calls, if the guards can be read", `{ maxWakes: "many", ${GUARDS} }`, [true, false]],
  ["every call, if they cannot", `{ ${GUARDS}`, [true, true]],
  ["no call, if none are set", `{\n // ${GUARDS}\n oops`, [false, false]],
])("with settings that were never good, blocks %s", async (_, settings, expected) => {
  expect(await hookOn(settings).both()).toEqual(expected);
});

it("blocks a guarded call from no known agent, and leaves a wrapper's call to the tool inside it", async () => {
  const { blocks } = hookOn(`{ ${GUARDS} }`);
  expect(await blocks(DROP, {})).toBe(true);
  expect(await blocks({ ...DROP, toolName: "tool_call" })).toBe(false);
  expect(await blocks({ ...DROP, toolKind: "code_mode_exec" })).toBe(false);
});

it("blocks a call within 3 seconds though the database never answers", async () => {
  const { board } = testBoard({ settings: { guards: { shell: { tools: "*", subscribers: ["db"] } } } });
  const hang = () => new Promise(() => undefined);
  const { blocks } = hookOn("{}", { ...board, store: { ...board.store, read: hang, write: hang } });
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  let blocked;
  void blocks(DROP).then((result) => (blocked = result));
  await vi.advanceTimersByTimeAsync(2999);
  expect(blocked).toBe(true);
});
