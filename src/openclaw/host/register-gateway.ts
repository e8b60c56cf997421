import { randomUUID } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Board } from "../../board/board.ts";
import { REGISTER_MS, registerAgentsChore } from "../../delivery/run-worker.ts";
import type { Chore } from "../../delivery/courier.ts";
import { removeFormerHosts } from "../../store/workers.ts";
import { missingHookSetting } from "./host-config.ts";
import type { HostRuntime } from "./host.ts";

const CHECK_MS = 5000;

const hookWarning = (setting: string): string =>
  "Without the hook permission every wake is a full one: it costs several times as much, and an agent " +
  "reads other agents' text with all its tools, exec and write included. Notices reach only an agent's " +
  `main conversation. To grant it, run: openclaw config set ${setting} true`;

/** Warns once each time the permission goes. A reload can start the service before its new settings are current. */
export function hookWarningChore(runtime: HostRuntime, warn: (message: string) => void): Chore {
  let warnedOf: string | null = null;
  return {
    everyMs: CHECK_MS,
    async run() {
      const missing = missingHookSetting(runtime.config.current());
      if (missing && missing !== warnedOf) warn(hookWarning(missing));
      warnedOf = missing;
    },
  };
}

/** Names this gateway among those that share a board. It lives with the state, since a container's hostname changes. */
async function readGatewayId(stateDir: string): Promise<string> {
  const path = join(stateDir, "bulletin-gateway-id");
  const kept = (await readFile(path, { encoding: "utf8", flag: "a+" })).trim();
  if (kept) return kept;
  const id = randomUUID();
  await writeFile(path, `${id}\n`);
  return id;
}

/** Registers this gateway's agents under its id, in place of those under its former names. */
export function registerGatewayChore(board: Board, stateDir: string): Chore {
  let register: Chore | undefined;
  return {
    everyMs: REGISTER_MS,
    async run() {
      if (register) return register.run();
      const first = registerAgentsChore(board, await readGatewayId(stateDir));
      await first.run();
      await board.store.write((tx) => removeFormerHosts(tx, stateDir, board.hostAgents()));
      register = first;
    },
  };
}
