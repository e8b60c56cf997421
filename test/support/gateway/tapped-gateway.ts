import { copyFile, readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { startGateway } from "./gateway.ts";
import type { GatewayOptions } from "./launch.ts";

/** A gateway whose plugin is loaded through tap.cjs. */
export async function startTappedGateway(options: GatewayOptions) {
  const gateway = await startGateway({
    ...options,
    async prepare({ stateDir, pluginDir }) {
      const entry = join(pluginDir, "dist", "plugin.js");
      await rename(entry, join(pluginDir, "dist", "untapped.js"));
      await copyFile(new URL("tap.cjs", import.meta.url), entry);
      await writeFile(join(stateDir, "fault"), "none");
    },
  });
  return {
    ...gateway,
    breakSubagent: (fault: "none" | "missing" | "throws outside a request") =>
      writeFile(join(gateway.stateDir, "fault"), fault),

    /** Whether the turns in sessions whose key holds `part` had the owner's rights, without repeats. */
    async ownerRights(part: string) {
      const lines = (await readFile(join(gateway.stateDir, "turns.jsonl"), "utf8")).trim().split("\n");
      const turns = lines
        .map((line) => JSON.parse(line))
        .filter(({ sessionKey }) => sessionKey?.includes(part));
      return [...new Set(turns.map(({ owner }) => owner))];
    },
  };
}
