import { randomUUID } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Board } from "../../board/board.ts";
import { REGISTER_MS, registerAgentsChore } from "../../delivery/chores.ts";
import type { Chore } from "../../delivery/courier.ts";
import { removeFormerHosts } from "../../store/workers.ts";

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
