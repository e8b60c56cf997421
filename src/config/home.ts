import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import type { Env } from "./settings.ts";

const given = (text: string | undefined): string | undefined => text?.trim() || undefined;

const absolute = (path: string, home: string): string => resolve(path.replace(/^~(?=$|[\\/])/, () => home));

function userHome(env: Env): string {
  const system = given(env.HOME) ?? given(env.USERPROFILE) ?? homedir();
  return absolute(given(env.OPENCLAW_HOME) ?? system, system);
}

/** OpenClaw's state folder, by the host's own rule, for processes that cannot ask the host. */
export function resolveStateDir(env: Env): string {
  const home = userHome(env);
  const override = given(env.OPENCLAW_STATE_DIR);
  if (override) return absolute(override, home);
  const [current, legacy] = [join(home, ".openclaw"), join(home, ".clawdbot")];
  return !existsSync(current) && existsSync(legacy) ? legacy : current;
}

/** The mailroom folder: `--home`, else `BULLETIN_HOME`, else `mailroom` in the state folder. */
export function resolveHome(flag: string | undefined, env: Env): string {
  const chosen = given(flag) ?? given(env.BULLETIN_HOME);
  return chosen ? absolute(chosen, userHome(env)) : join(resolveStateDir(env), "mailroom");
}

/** A path from the host's settings or variables, which may start with `~`. */
export const resolveHostPath = (path: string, env: Env): string => absolute(path.trim(), userHome(env));

export function hostConfigPath(stateDir: string, env: Env): string {
  const override = given(env.OPENCLAW_CONFIG_PATH);
  return override ? absolute(override, userHome(env)) : join(stateDir, "openclaw.json");
}

/** The state folder for a mailroom. A mailroom in another profile's folder must not read this profile's secrets. */
export function findStateDir(home: string, env: Env): string {
  const parent = dirname(home);
  return basename(home) === "mailroom" && existsSync(join(parent, "openclaw.json"))
    ? parent
    : resolveStateDir(env);
}
