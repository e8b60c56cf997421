import { basename, join } from "node:path";
import { foldName } from "../../config/groups.ts";
import { isRecord } from "../../config/read-file.ts";
import type { Env } from "../../config/settings.ts";
import { type SimpleCommand, splitCommands } from "../shell-words.ts";
import type { ToolCall } from "../match.ts";
import { isOwnProgram, judgeOwnCommand } from "./own-commands.ts";
import { findProtectedFiles, type ProtectedFiles } from "./protected-files.ts";

const wordSet = (words: string): Set<string> => new Set(words.split(" "));

const KEYWORDS = wordSet("if then elif else while until do ! { export");
/** These run a program that is named among their arguments. */
const WRAPPERS = wordSet(
  "sudo doas env command exec time timeout nice nohup setsid stdbuf xargs find watch node npx npm pnpm yarn bun bunx",
);
/** These run their arguments or their input as a script. */
const SHELLS = wordSet("sh bash zsh dash ksh fish eval su ssh watch");
/** These change no file that they are given. */
const READERS = wordSet(
  "cat head tail less more grep egrep rg ls stat file wc diff cmp jq echo printf test [ [[ realpath readlink du tree nl cut sha256sum mkdir gh for",
);
const SEARCHERS = wordSet("grep egrep rg");
const GIT_READS = wordSet("status diff log show blame grep add commit ls-files check-ignore");
const COPIERS = wordSet("cp mv ln install rsync");
const REMOVERS = wordSet("rm mv trash");
const MOST_NESTED = 4;

const ASSIGNMENT = /^\w+=/;
const READING_TOOL = /(?:^|_)(?:read|grep|glob|ls|list|search|view|get)(?:_|$)/i;
const PATH_ARGUMENT = /path|^(?:file(?:_?name)?|source|destination)$/i;
const PATCH_HEADER = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;

interface Scene {
  agentId: string;
  /** Whether `BULLETIN_AGENT` already makes every command this agent's. */
  isNamed: boolean;
  files: ProtectedFiles;
  cwd: string;
}

const refuseEdit = (path: string | undefined): string | null =>
  path === undefined
    ? null
    : `It could change ${JSON.stringify(path)}, on which the guards or their hook depend. You may read such a file, but only your user may change it. Say what you need, and why.`;

const listPatched = (patch: string): string[] =>
  Array.from(patch.matchAll(PATCH_HEADER), ([, path = ""]) => path.trim());

function onlyReads(program: string, args: string[]): boolean {
  if (program === "sed") return !args.some((word) => /^(?:-[a-z]*i|--in-place)/i.test(word));
  if (program === "git") return GIT_READS.has(args[args[0] === "-C" ? 2 : 0] ?? "");
  if (program === "find") return !args.some((word) => /^-(?:delete|exec|ok)/.test(word));
  return READERS.has(program);
}

/** The protected file that a program could change. */
function findChanged(program: string, args: string[], inputs: string[], { files, cwd }: Scene) {
  const isProtected = (path: string): boolean => files.includes(path, cwd);
  if (onlyReads(program, args)) return undefined;
  if (program === "apply_patch") return [...args, ...inputs].flatMap(listPatched).find(isProtected);
  const paths = args.filter((word) => !word.startsWith("-"));
  const [sources, target = ""] = COPIERS.has(program) ? [paths.slice(0, -1), paths.at(-1)] : [paths];
  const removed = REMOVERS.has(program) ? sources.find((path) => files.includes(path, cwd, true)) : undefined;
  if (removed !== undefined) return removed;
  if (COPIERS.has(program))
    return [target, ...sources.map((path) => join(target, basename(path)))].find(isProtected);
  // A path can also stand inside an argument or a here-document, as in a line of Python. What tee reads is only text.
  const pieces = [...args, ...(program === "tee" ? [] : inputs)].flatMap((text) =>
    text.split(/[\s"'`(),;=]+/),
  );
  return [...new Set([...args, ...pieces.filter((piece) => /\.(?:json|toml|db)$/i.test(piece))])].find(
    isProtected,
  );
}

function changesIdentity(word: string, agentId: string): boolean {
  const [, name, value] = /^BULLETIN_(AGENT|SEAT)(?:=(.*))?$/s.exec(word) ?? [];
  return name !== undefined && !(name === "AGENT" && foldName(value ?? "") === agentId);
}

function inspectCommand(
  { words, outputs, inputs }: SimpleCommand,
  scene: Scene,
  depth: number,
): string | null {
  const { agentId, files, cwd } = scene;
  const written = outputs.find((path) => files.includes(path, cwd));
  if (written !== undefined) return refuseEdit(written);
  const start = words.findIndex((word) => !KEYWORDS.has(word) && !ASSIGNMENT.test(word));
  const line = start < 0 ? [] : words.slice(start);
  const [first = "", ...args] = line;
  const program = basename(first);
  const settings = ["env", "sudo", "unset"].includes(program) || start < 0 ? words : words.slice(0, start);
  if (settings.some((word) => changesIdentity(word, agentId)))
    return `You are the agent ${agentId}, and may not change BULLETIN_AGENT or BULLETIN_SEAT.`;
  if (program === "cd" || program === "pushd") {
    scene.cwd = files.locate(args.at(-1) ?? "~", cwd);
    return null;
  }

  const started = WRAPPERS.has(program) ? line : [first];
  // In `npx -p bulletin-tools bulletin …` the first is the package, and after an install each is.
  const own = started.findIndex(
    (word, at) =>
      isOwnProgram(word) &&
      !/^(?:-p|--package|-i?name|-[vVg]|i|install|add|view|ls)$/.test(line[at - 1] ?? ""),
  );
  // In `xargs grep bulletin src` it is only what is searched for.
  if (own >= 0 && !line.slice(0, own).some((word) => SEARCHERS.has(basename(word))))
    return judgeOwnCommand(
      line.slice(own),
      agentId,
      scene.isNamed || settings.some((word) => word.startsWith("BULLETIN_AGENT=")),
    );

  const inner = started.findIndex((word) =>
    [SHELLS, COPIERS, REMOVERS, READERS].some((set) => set.has(basename(word))),
  );
  const [name, rest] = inner > 0 ? [basename(line[inner] ?? ""), line.slice(inner + 1)] : [program, args];
  if (SHELLS.has(name) && depth < MOST_NESTED) {
    const scripts = [...(name === "eval" ? [rest.join(" ")] : rest), ...inputs];
    return findFirst(scripts, (script) => inspectScript(script, scene, depth + 1));
  }
  return refuseEdit(findChanged(name, rest, inputs, scene));
}

function findFirst<Item>(items: Item[], inspect: (item: Item) => string | null): string | null {
  for (const item of items) {
    const found = inspect(item);
    if (found !== null) return found;
  }
  return null;
}

function inspectScript(script: string, outer: Scene, depth: number): string | null {
  const scene = { ...outer };
  return findFirst(splitCommands(script), (command) => inspectCommand(command, scene, depth));
}

/**
 * Why an assistant may not make this call, if it acts as an operator or another agent, or edits the guards.
 * It reads what a hasty agent would type. One that hides its act in a script gets past.
 */
export function findTampering({ agentId, tool, args, cwd }: ToolCall, home: string, env: Env): string | null {
  if (!isRecord(args)) return null;
  const files = findProtectedFiles(home, env);
  const given = [args.dir_path, args.workdir].find((folder) => typeof folder === "string");
  const folder = files.locate(given ?? ".", cwd ?? process.cwd());
  const script = typeof args.command === "string" ? args.command : "";
  const isPatch = tool === "apply_patch";
  const paths = Object.entries(args).flatMap(([name, value]) =>
    PATH_ARGUMENT.test(name) && typeof value === "string" && !READING_TOOL.test(tool) ? value : [],
  );
  return (
    refuseEdit(
      [...paths, ...(isPatch ? listPatched(script) : [])].find((path) => files.includes(path, folder)),
    ) ??
    (isPatch
      ? null
      : inspectScript(
          script,
          { agentId, isNamed: Boolean(env.BULLETIN_AGENT?.trim()), files, cwd: folder },
          0,
        ))
  );
}
