import { devNull } from "node:os";
import { BulletinError } from "../common/errors.ts";
import { findProgram } from "../config/agent-needs.ts";
import type { Env } from "../config/settings.ts";

/** Far more than can be attached, so that a refusal can still say which files are too large. */
const MAX_OUTPUT_BYTES = 32 * 1024 * 1024;

export interface GitResult {
  ok: boolean;
  /** Whether it printed more than is kept. */
  cut: boolean;
  bytes: Buffer;
  text: string;
  errors: string;
}

export type Git = (...args: string[]) => Promise<GitResult>;

/** Git with these settings laid over the repository's. They go in variables, since `-c` cannot hold every name. */
function runWith(program: string, cwd: string, env: Env, settings: [string, string][]): Git {
  const first = Number(env.GIT_CONFIG_COUNT) || 0;
  const variables = {
    ...env,
    ...Object.fromEntries(
      settings.flatMap(([key, value], at) => [
        [`GIT_CONFIG_KEY_${first + at}`, key],
        [`GIT_CONFIG_VALUE_${first + at}`, value],
      ]),
    ),
    GIT_CONFIG_COUNT: String(first + settings.length),
    GIT_OPTIONAL_LOCKS: "0",
    GIT_NO_REPLACE_OBJECTS: "1",
    // Fetching a missing object would run the repository's own commands for its remotes.
    GIT_ALLOW_PROTOCOL: "https",
    GIT_NO_LAZY_FETCH: "1",
  };
  return async (...args) => {
    const { execa } = await import("execa");
    const { failed, isMaxBuffer, stdout, stderr } = await execa(program, args, {
      cwd,
      env: variables,
      extendEnv: false,
      stdin: "ignore",
      encoding: "buffer",
      stripFinalNewline: false,
      maxBuffer: MAX_OUTPUT_BYTES,
      reject: false,
    });
    const bytes = Buffer.from(stdout ?? []);
    const errors = String(Buffer.from(stderr ?? [])).trim();
    return { ok: !failed, cut: isMaxBuffer, bytes, text: String(bytes).replace(/\n$/, ""), errors };
  };
}

const SETTINGS: [string, string][] = [
  ["core.fsmonitor", ""],
  ["core.hooksPath", devNull],
  ["core.quotePath", "false"],
  ["diff.autoRefreshIndex", "false"],
];

/** The top of the repository that holds `cwd`, or null if there is none, or no git. */
export async function findRepository(cwd: string, env: Env): Promise<string | null> {
  const program = findProgram("git", env);
  const top = program && (await runWith(program, cwd, env, SETTINGS)("rev-parse", "--show-toplevel"));
  return top && top.ok ? top.text : null;
}

/** Git that runs no program which the repository names. The user's own filters, such as Git LFS, still run. */
export async function openGit(cwd: string, env: Env): Promise<Git> {
  const program = findProgram("git", env);
  if (!program)
    throw new BulletinError("invalid_argument", "--diff needs git, which is not on the PATH. Install it.");
  const git = runWith(program, cwd, env, SETTINGS);
  const top = await git("rev-parse", "--show-toplevel");
  if (!top.ok) {
    throw new BulletinError(
      "invalid_argument",
      `--diff needs a git repository, and ${cwd} is not in one that git can use. Git said: ${top.errors}`,
    );
  }
  const { text } = await git("config", "-z", "--show-scope", "--name-only", "--get-regexp", "^filter\\.");
  const filters = [...text.matchAll(/(?:local|worktree)\0(filter\.[^\0]*)\.\w+\0/g)].flatMap(
    ([, filter]): [string, string][] => [
      [`${filter}.clean`, ""],
      [`${filter}.process`, ""],
      [`${filter}.required`, "false"],
    ],
  );
  return runWith(program, cwd, env, [...SETTINGS, ...filters]);
}
