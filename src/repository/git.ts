import { mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { devNull, tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { BulletinError } from "../common/errors.ts";
import { findProgram } from "../config/agent-needs.ts";
import type { Env } from "../config/settings.ts";

/** Far more than can be attached, so that a refusal can still say which files are too large. */
const MAX_OUTPUT_BYTES = 32 * 1024 * 1024;

export const refuse = (message: string): BulletinError => new BulletinError("invalid_argument", message);

/** A path as git has it, with one character for each byte, since a file's name need not be UTF-8. */
export type GitPath = string;

export const showPath = (path: GitPath): string => String(Buffer.from(path, "latin1"));

interface Run {
  /** The items of standard input, each of which is ended with a NUL. */
  items?: string[];
  input?: string;
  /** A file to use in place of the repository's index. */
  index?: string | undefined;
  cwd?: string;
  /** Git is stopped once it has printed more. */
  maxBytes?: number;
}

type Setting = [key: string, value: string];

const SETTINGS: Setting[] = [
  ["core.fsmonitor", ""],
  ["core.hooksPath", devNull],
  ["core.quotePath", "false"],
  ["core.safecrlf", "false"],
  ["core.splitIndex", "false"],
  ["core.looseCompression", "0"],
  ["diff.autoRefreshIndex", "false"],
];

/** Git with these settings laid over the repository's. They go in variables, since `-c` cannot hold every name. */
function gitWith(program: string, folder: string, env: Env, settings: Setting[], signal?: AbortSignal) {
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
    GIT_ALLOW_PROTOCOL: env.GIT_ALLOW_PROTOCOL === "" ? "" : "https",
    GIT_NO_LAZY_FETCH: "1",
  };

  async function run(
    args: string[],
    { items = [], input, index, cwd = folder, maxBytes = MAX_OUTPUT_BYTES }: Run = {},
  ) {
    const { execa } = await import("execa");
    signal?.throwIfAborted();
    const { failed, isMaxBuffer, stdout, stderr } = await execa(program, args, {
      cwd,
      env: { ...variables, ...(index && { GIT_INDEX_FILE: index }) },
      extendEnv: false,
      input: input ?? Buffer.from(items.map((item) => `${item}\0`).join(""), "latin1"),
      encoding: "buffer",
      stripFinalNewline: false,
      maxBuffer: maxBytes,
      reject: false,
      ...(signal && { cancelSignal: signal }),
    });
    signal?.throwIfAborted();
    const bytes = Buffer.from(stdout ?? []);
    const errors = String(Buffer.from(stderr ?? [])).trim();
    return { ok: !failed, cut: isMaxBuffer, bytes, text: String(bytes).replace(/\n$/, ""), errors };
  }

  /** The NUL-ended items that a command prints. Throws if it fails, since a short list would hide a change. */
  async function list(args: string[], options?: Run): Promise<string[]> {
    const { ok, bytes, errors } = await run(args, options);
    if (!ok) throw refuse(`Git could not make the diff: ${errors}`);
    return bytes.toString("latin1").split("\0").slice(0, -1);
  }

  /** For output of any size. */
  async function* stream(args: string[], input: string): AsyncIterable<Uint8Array> {
    const { execa } = await import("execa");
    yield* execa(program, args, {
      cwd: folder,
      env: variables,
      extendEnv: false,
      input,
      encoding: "buffer",
      buffer: false,
    });
  }

  return { run, list, stream };
}

export type Git = ReturnType<typeof gitWith> & {
  /** The top of the repository, where commands run. */
  top: string;
  /** A private folder, for indexes of our own. */
  scratch: string;
  /** The names of the clean filters that are set up, by the repository or by the user. */
  filters: Set<string>;
};

/** The top of the repository that holds `cwd`, or null if there is none, or no git. */
export async function findRepository(cwd: string, env: Env): Promise<string | null> {
  const program = findProgram("git", env);
  const top = program && (await gitWith(program, cwd, env, SETTINGS).run(["rev-parse", "--show-toplevel"]));
  return top && top.ok ? top.text : null;
}

/** The clean filter through which git stores a file, if there is one. */
export async function findFilter(file: string, env: Env): Promise<string | null> {
  const program = findProgram("git", env);
  if (!program) return null;
  const { run } = gitWith(program, dirname(file), env, SETTINGS);
  const [, , name] = (await run(["check-attr", "-z", "filter", "--", basename(file)])).text.split("\0");
  if (!name || name === "unspecified") return null;
  const commands = await Promise.all(
    ["clean", "process"].map((key) => run(["config", `filter.${name}.${key}`])),
  );
  return commands.some(({ text }) => text !== "") ? name : null;
}

const disableFilter = (name: string): Setting[] => [
  [`filter.${name}.clean`, ""],
  [`filter.${name}.process`, ""],
  [`filter.${name}.required`, "false"],
];

/** Git for commands that only read. It runs no filter, not even the user's, and may use no protocol. Null with no git. */
export async function openReadingGit(top: string, env: Env, signal: AbortSignal) {
  const program = findProgram("git", env);
  if (!program) return null;
  const { GIT_DIR: _dir, GIT_WORK_TREE: _tree, GIT_INDEX_FILE: _index, GIT_CONFIG: _file, ...rest } = env;
  const own = { ...rest, GIT_ALLOW_PROTOCOL: "", LC_ALL: "C" };
  const { ok, text } = await gitWith(program, top, own, SETTINGS, signal).run(["config", "-z", "--list"]);
  if (!ok) return null;
  const config = text.split("\0").map((entry): Setting => {
    const [key = "", ...lines] = entry.split("\n");
    return [key, lines.join("\n")];
  });
  const filters = new Set(config.flatMap(([key]) => /^filter\.(.*)\.\w+$/s.exec(key)?.[1] ?? []));
  const { run } = gitWith(program, top, own, [...SETTINGS, ...[...filters].flatMap(disableFilter)], signal);
  return {
    run,
    top,
    settings: (name: string) => config.flatMap(([key, value]) => (key === name ? value : [])),
  };
}

/**
 * Lends git that adds nothing to the repository, and runs no program which the repository names.
 * The user's own filters, such as Git LFS, still run.
 */
export async function withGit<Value>(
  cwd: string,
  env: Env,
  work: (git: Git) => Promise<Value>,
): Promise<Value> {
  const program = findProgram("git", env);
  if (!program) throw refuse("--diff needs git, which is not on the PATH. Install it.");
  const { run } = gitWith(program, cwd, env, SETTINGS);
  const [top, objects, config] = await Promise.all([
    run(["rev-parse", "--show-toplevel"]),
    run(["rev-parse", "--git-path", "objects"]),
    run(["config", "-z", "--show-scope", "--name-only", "--get-regexp", "^filter\\."]),
  ]);
  if (!top.ok)
    throw refuse(
      `--diff needs a git repository, and ${cwd} is not in one that git can use. Git said: ${top.errors}`,
    );
  const found = [...config.text.matchAll(/(\w+)\0filter\.([^\0]*)\.(?:clean|process)\0/g)];
  const disabled = found
    .filter(([, scope]) => scope === "local" || scope === "worktree")
    .flatMap(([, , name = ""]) => disableFilter(name));

  const scratch = await mkdtemp(join(tmpdir(), "bulletin-diff-"));
  try {
    // New objects go to the scratch folder, and the repository's are read through it.
    await mkdir(join(scratch, "objects", "info"), { recursive: true });
    await writeFile(
      join(scratch, "objects", "info", "alternates"),
      `${resolve(await realpath(cwd), objects.text)}\n`,
    );
    const own = { ...env, GIT_OBJECT_DIRECTORY: join(scratch, "objects") };
    const filters = new Set(found.map(([, , name = ""]) => name));
    return await work({
      ...gitWith(program, top.text, own, [...SETTINGS, ...disabled]),
      top: top.text,
      scratch,
      filters,
    });
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
