import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { registerGuards } from "../src/openclaw/guard-calls.ts";
import type { Hooks, PluginApi } from "../src/openclaw/host/host.ts";
import { type Figure, quantile, timed } from "./measure.ts";
import type { Bench } from "./suite.ts";

const CALLS = 1000;
const guard = { tools: ["exec"], match: ["git push*--force", "drop table", "rm -rf*/"], subscribers: ["db"] };
const guards = Object.fromEntries(Array.from({ length: 5 }, (_, index) => [`guard-${index}`, guard]));
const command = "cd packages/api && git fetch origin && git rebase origin/main && npm test -- --run";

/** The handler that the plugin gives the gateway, with its check of the settings files. The host's own dispatch is left out. */
export default async function* ({ scratchDir }: Bench): AsyncGenerator<Figure> {
  await mkdir(join(scratchDir, "mailroom"));
  await writeFile(join(scratchDir, "mailroom/bulletin-config.json"), JSON.stringify({ guards }));
  // A file that was written a moment ago is read again on every call.
  await sleep(100);
  const hooks: Partial<Hooks> = {};
  const api = {
    runtime: { state: { resolveStateDir: () => scratchDir } },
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
    target: 0.1,
    detail: "5 guards of 3 patterns, all on the tool that is called",
  };
}
