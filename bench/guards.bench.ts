import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { findHolds } from "../src/guards/match.ts";
import { readGuards } from "../src/guards/read-guards.ts";
import { registerGuards } from "../src/openclaw/guard-calls.ts";
import type { Hooks, PluginApi } from "../src/openclaw/host/host.ts";
import { type Figure, quantile, ratio, timed } from "./measure.ts";
import type { Bench } from "./suite.ts";

const CALLS = 1000;
const match = ["git push*--force", "drop table", "rm -rf*/"];
const guard = { risks: "all", match, subscribers: ["db"] };
const guards = Object.fromEntries(Array.from({ length: 5 }, (_, index) => [`guard-${index}`, guard]));
const command = "cd packages/api && git fetch origin && git rebase origin/main && npx vitest --run";
/** Linear time gives a ratio of 4, and quadratic time 16. */
const LONG_CALLS = {
  "`cd` lines": "cd a\n",
  "commands of a pipeline": "cat | ",
  "variables and subshells": "a=1; (ls $a); ",
  "nested substitutions": '"$(echo ',
};

/** The handler that the plugin gives the gateway, with its check of the settings files. The host's own dispatch is left out. */
export default async function* ({ scratchDir }: Bench): AsyncGenerator<Figure> {
  await mkdir(join(scratchDir, "mailroom"));
  await writeFile(join(scratchDir, "mailroom/bulletin-config.json"), JSON.stringify({ guards }));
  // A file that was written a moment ago is read again on every call.
  await sleep(100);
  const hooks: Partial<Hooks> = {};
  const api = {
    runtime: {
      state: { resolveStateDir: () => scratchDir },
      config: { current: () => ({}) },
      agent: { resolveAgentWorkspaceDir: () => scratchDir },
    },
    on: (name: string, handler: unknown) => Object.assign(hooks, { [name]: handler }),
  };
  registerGuards(api as unknown as PluginApi, () => undefined);

  const event = { toolName: "exec", params: { title: "Run the tests", command } };
  const samples: number[] = [];
  for (let round = 0; round < 31; round++) {
    const ms = await timed(() => {
      for (let call = 0; call < CALLS; call++)
        if (hooks.before_tool_call?.(event, { agentId: "dev" })) throw new Error("The call was held.");
    });
    samples.push(ms / CALLS);
  }
  yield {
    name: "the gateway's hook, for a call that no guard holds",
    value: quantile(samples, 0.5),
    spread: [quantile(samples, 0.25), quantile(samples, 0.75)],
    unit: "ms",
    target: 1,
    detail: "5 guards of every risk and 3 patterns, on a call that reads no file",
  };

  const read = readGuards(join(scratchDir, "mailroom"), {}).slice(0, 1);
  const check = (text: string) => () =>
    timed(() => findHolds(read, { agentId: "dev", tool: "exec", args: { command: text }, cwd: scratchDir }));
  for (const [name, piece] of Object.entries(LONG_CALLS))
    yield await ratio({
      name: `Checking 16,000 ${name} ÷ 4,000`,
      over: check(`${piece.repeat(16_000)}ls`),
      under: check(`${piece.repeat(4000)}ls`),
      target: 6,
      samples: 5,
      warmUps: 1,
    });
}
