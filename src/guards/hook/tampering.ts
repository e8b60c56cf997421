import { basename, join } from "node:path";
import { foldName } from "../../config/groups.ts";
import { isRecord } from "../../config/read-file.ts";
import type { Env } from "../../config/settings.ts";
import type { ToolCall } from "../match.ts";
import { isWriting } from "../shell/command.ts";
import { readGit } from "../shell/git.ts";
import { readShell } from "../shell/read.ts";
import type { Command } from "../shell/reading.ts";
import { listRuns } from "../shell/runs.ts";
import { findShellCall } from "../shell/tools.ts";
import { readOptions, wordSet } from "../shell/words.ts";
import { findUserHome } from "./hosts.ts";
import { isOwnProgram, judgeOwnCommand } from "./own-commands.ts";
import { findProtectedFiles, type ProtectedFiles } from "./protected-files.ts";

/** These change no file that they are given. */
const READERS = wordSet(
  "cat head tail less more grep egrep rg ls stat file wc diff cmp jq echo printf test [ [[ realpath readlink du tree nl cut sha256sum mkdir gh cd pushd",
);
const GIT_READS = wordSet("status diff log show blame grep add commit ls-files check-ignore");
const COPIERS = wordSet("cp mv ln install rsync");
const REMOVERS = wordSet("rm mv trash");

const READING_TOOL = /(?:^|_)(?:read|grep|glob|ls|list|search|view|get)(?:_|$)/i;
const PATH_ARGUMENT = /path|^(?:file(?:_?name)?|source|destination)$/i;
const PATCH_HEADER = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;

interface Scene {
  agentId: string;
  /** Whether `BULLETIN_AGENT` already makes every command this agent's. */
  isNamed: boolean;
  files: ProtectedFiles;
}

const refuseEdit = (path: string | undefined): string | null =>
  path === undefined
    ? null
    : `It could change ${JSON.stringify(path)}, on which the guards or their hook depend. You may read such a file, but only your user may change it. Say what you need, and why.`;

const listPatched = (patch: string): string[] =>
  Array.from(patch.matchAll(PATCH_HEADER), ([, path = ""]) => path.trim());

function onlyReads(program: string, args: string[]): boolean {
  if (program === "sed") return !args.some((word) => /^(?:-[a-z]*i|--in-place)/i.test(word));
  if (program === "git") return GIT_READS.has(readGit([program, ...args]).verb);
  if (program === "find") return !args.includes("-delete");
  return READERS.has(program);
}

/** The protected file that a program could change. */
function findChanged({ program, words, inputs }: Command, files: ProtectedFiles, cwd: string) {
  const args = words.slice(1);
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
  return [...new Set([...args, ...pieces.filter((piece) => /\.(?:json|toml|db|sh)$/i.test(piece))])].find(
    isProtected,
  );
}

function changesIdentity(word: string, agentId: string): boolean {
  const [, name, value] = /^BULLETIN_(AGENT|SEAT)(?:=(.*))?$/s.exec(word) ?? [];
  return name !== undefined && !(name === "AGENT" && foldName(value ?? "") === agentId);
}

function inspectCommand(command: Command, { agentId, isNamed, files }: Scene): string | null {
  const { program, words, wrappers, redirections, folder } = command;
  // A folder that only the shell knows could be the mailroom.
  const cwd = folder ?? "/$_";
  const written = redirections.find((each) => isWriting(each) && files.includes(each.target, cwd));
  if (written) return refuseEdit(written.target);
  const settings = /^(?:export|unset|declare|env)$/.test(program) ? [...wrappers, ...words] : wrappers;
  if (settings.some((word) => changesIdentity(word, agentId)))
    return `You are the agent ${agentId}, and may not change BULLETIN_AGENT or BULLETIN_SEAT.`;

  const line = /^(?:node|bun)$/.test(program) ? readOptions(words.slice(1), undefined, 0).operands : words;
  if (isOwnProgram(line[0] ?? ""))
    return judgeOwnCommand(
      line,
      agentId,
      isNamed || settings.some((word) => word.startsWith("BULLETIN_AGENT=")),
    );
  // The commands of a script that it is given are judged in their turn.
  const isShell = listRuns(program, words).some(
    ({ language, path }) => language === "shell" && path === undefined,
  );
  return isShell ? null : refuseEdit(findChanged(command, files, cwd));
}

/**
 * Why an assistant may not make this call, if it acts as an operator or another agent, or edits the guards.
 * It reads what a hasty agent would type. One that hides its act in a script gets past.
 */
export function findTampering(call: ToolCall, home: string, env: Env): string | null {
  const { agentId, tool, args } = call;
  if (!isRecord(args)) return null;
  const files = findProtectedFiles(home, env);
  const cwd = call.cwd ?? process.cwd();
  const script = typeof args.command === "string" ? args.command : "";
  const isPatch = tool === "apply_patch";
  const paths = Object.entries(args).flatMap(([name, value]) =>
    PATH_ARGUMENT.test(name) && typeof value === "string" && !READING_TOOL.test(tool) ? value : [],
  );
  const edited = [...paths, ...(isPatch ? listPatched(script) : [])].find((path) =>
    files.includes(path, cwd),
  );
  if (edited !== undefined || isPatch) return refuseEdit(edited);

  // Any other tool that takes a command is taken for a shell too.
  const shell = findShellCall({ ...call, cwd }) ?? findShellCall({ tool: "bash", args, cwd });
  if (!shell) return null;
  const { text, folder, language } = shell;
  const { commands, isWhole } = readShell(text, {
    folder,
    language,
    env: { ...env, HOME: findUserHome(env) },
  });
  const scene = { agentId, isNamed: Boolean(env.BULLETIN_AGENT?.trim()), files };
  for (const command of commands) {
    const refusal = inspectCommand(command, scene);
    if (refusal !== null) return refusal;
  }
  return isWhole ? null : "It is too long or too deeply nested to check. Split it into smaller calls.";
}
