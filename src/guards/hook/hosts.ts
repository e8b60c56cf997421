import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { usageError } from "../../common/errors.ts";
import { DURATION_RULE, parseDuration } from "../../config/duration.ts";
import type { Env } from "../../config/settings.ts";

/** A coding assistant that runs a command before each tool call. */
export interface HookHost {
  title: string;
  event: string;
  /** The name of its folder in a project, and in the user's home. */
  folder: string;
  findUserFolder(env: Env): string | undefined;
  /** The files of that folder that can add or turn off a hook. A hook is installed in the first. */
  files: readonly [string, ...string[]];
  allowsComments: boolean;
  /** With a byte order mark in the file, Codex silently runs no hook, and Gemini CLI does not start. */
  allowsBom: boolean;
  timeoutUnitMs: number;
  defaultTimeoutMs: number;
  /** Whether `"onFailure": "block"` makes it block a call whose hook crashes or times out. */
  hasOnFailure: boolean;
  /** Whether it skips a hook until the user trusts it, which they do for the hook's text and place in the file. */
  needsTrust: boolean;
  /** Whether its model can type into a running program with no hook being fired. */
  typesUnchecked: boolean;
  /** What the user must do before a new hook runs. */
  nextStep: string;
}

/** The script that starts the hook. It lies beside the assistant's settings, so it outlasts this package. */
export const LAUNCHER = "bulletin-hook.sh";

/** Tried with Claude Code 2.1.358, Codex 0.177.3 and Gemini CLI 0.72.0. */
export const HOOK_HOSTS = {
  claude: {
    title: "Claude Code",
    event: "PreToolUse",
    folder: ".claude",
    findUserFolder: (env) => env.CLAUDE_CONFIG_DIR,
    files: ["settings.json", "settings.local.json"],
    allowsComments: false,
    allowsBom: true,
    timeoutUnitMs: 1000,
    defaultTimeoutMs: 600_000,
    hasOnFailure: true,
    needsTrust: false,
    typesUnchecked: false,
    nextStep: "Restart any Claude Code session that is open.",
  },
  codex: {
    title: "Codex",
    event: "PreToolUse",
    folder: ".codex",
    findUserFolder: (env) => env.CODEX_HOME,
    files: ["hooks.json", "config.toml"],
    allowsComments: false,
    allowsBom: false,
    timeoutUnitMs: 1000,
    defaultTimeoutMs: 600_000,
    hasOnFailure: true,
    needsTrust: true,
    typesUnchecked: true,
    nextStep:
      "Codex silently skips a hook until you trust it, and again after any change to it. Start codex, type /hooks, and trust this one.",
  },
  gemini: {
    title: "Gemini CLI",
    event: "BeforeTool",
    folder: ".gemini",
    findUserFolder: (env) => env.GEMINI_CLI_HOME && join(env.GEMINI_CLI_HOME, ".gemini"),
    files: ["settings.json"],
    allowsComments: true,
    allowsBom: false,
    timeoutUnitMs: 1,
    defaultTimeoutMs: 60_000,
    hasOnFailure: false,
    needsTrust: false,
    typesUnchecked: false,
    nextStep: "Restart any Gemini CLI session that is open.",
  },
} as const satisfies Record<string, HookHost>;

export type HostName = keyof typeof HOOK_HOSTS;

export const HOST_NAMES = Object.keys(HOOK_HOSTS) as HostName[];

export const findHostName = (typed: string | undefined): HostName | undefined =>
  HOST_NAMES.find((name) => name === typed?.trim().toLowerCase());

export const findUserHome = (env: Env): string => env.HOME || env.USERPROFILE || homedir();

export const findHostFolder = (host: HookHost, env: Env): string =>
  resolve(host.findUserFolder(env) || join(findUserHome(env), host.folder));

const [MIN_TIMEOUT_MS, MAX_TIMEOUT_MS] = [5000, 86_400_000];

export const NO_REMOTE_GUARDS =
  "BULLETIN_URL names a server, and guards cannot be checked over HTTP. Give --home a mailroom on this machine, " +
  "which can share the server's PostgreSQL database.";

export function requireHostName(typed: string | undefined): HostName {
  const name = findHostName(typed);
  if (!name)
    throw usageError(`There is no hook for ${JSON.stringify(typed)}. Name one of ${HOST_NAMES.join(", ")}.`);
  return name;
}

export function readTimeout(typed: string): number {
  const ms = parseDuration(typed);
  if (!ms || ms < MIN_TIMEOUT_MS || ms > MAX_TIMEOUT_MS)
    throw usageError(`--timeout must be from 5s to 1d, given as ${DURATION_RULE}.`);
  return ms;
}
