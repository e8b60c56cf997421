import { spawnSync } from "node:child_process";
import { realpathSync } from "node:fs";
import which from "which";
import { replaceFile } from "../../config/edit-file.ts";
import { readText } from "../../config/read-file.ts";
import type { Env } from "../../config/settings.ts";
import { joinWords } from "../shell/words.ts";
import { HOOK_HOSTS, type HostName, LAUNCHER } from "./hosts.ts";
import { listOwnProgram } from "./own-commands.ts";

/** Homebrew deletes the old Node when it upgrades, and keeps these links, which an assistant's PATH may lack. */
const listLinks = (node: string, env: Env): string[] =>
  (which.sync("node", { path: env.PATH ?? "", all: true, nothrow: true }) ?? []).filter(
    (path) => path !== node && realpathSync(path) === node,
  );

/**
 * Writes the script through which an assistant starts the hook, and says whether it changed. Since the paths are in
 * here, Codex's trust in the hook's command outlasts a change of them.
 */
export function writeLauncher(path: string, name: HostName, settingsFile: string, env: Env): boolean {
  const [node, program] = listOwnProgram();
  // `exec` keeps the assistant as the hook's parent, which is how the hook knows that it has ended.
  const script = `# Written by "bulletin hook install ${name}". It starts the hook with a Node that is still there.
for node in ${joinWords([node, ...new Set(listLinks(node, env))])} "$(command -v node)"; do
  case $node in /*) ;; *) continue ;; esac
  for program in ${joinWords([program])} "\${node%/*}/../lib/node_modules/bulletin-tools/dist/cli.js"; do
    [ -x "$node" ] && [ -f "$program" ] && exec "$node" "$program" "$@"
  done
done
file=${joinWords([settingsFile])}
line=$(grep -n -F ${LAUNCHER} "$file" | cut -d : -f 1)
printf '%s\\n' "This call did not run, because bulletin-tools or Node is gone, and the guards cannot be checked. Tell your user. \\
To keep the guards, they install it again and run: bulletin hook install ${name}. \\
To do without, they remove the hook on line $line of $file, from its { to its }, and restart ${HOOK_HOSTS[name].title}." >&2
exit 2
`;
  if (readText(path) === script) return false;
  replaceFile(path, script);
  return true;
}

/** Whether that script finds a Node and an installation that start. */
export const canLaunch = (path: string, env: Env): boolean =>
  spawnSync("/bin/sh", [path, "--version"], { env, stdio: "ignore", timeout: 30_000 }).status === 0;
