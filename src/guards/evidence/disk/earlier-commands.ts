import { basename, join } from "node:path";
import { isWriting } from "../../shell/command.ts";
import { listDeleted } from "../../shell/deletions.ts";
import { checksOutFiles, type GitCommand, has, readGit } from "../../shell/git.ts";
import { findAbove } from "../../shell/local-files.ts";
import type { Command, Reading } from "../../shell/reading.ts";
import { moveTo } from "../../shell/scope.ts";
import { hasFlag, listValues, readOptions, wordSet } from "../../shell/words.ts";
import type { Facts } from "../sources.ts";
import { isWithin } from "./findings.ts";
import { findProgramFile } from "./scripts.ts";

// Evidence is gathered before any of a call runs, so one of its commands can make it false for a later one.

const REWRITES_FILES = wordSet("pull merge rebase cherry-pick revert am apply bisect");
/** What these lose does not depend on the current branch. */
const BRANCH_FREE = wordSet("branch stash clean worktree tag");
const OUTPUTS = wordSet("-o -O --output --output-document");

const findTop = (folder: string | null): string | null => folder && findAbove(folder, ".git");

/** Whether a command changes the current branch or its commits, and whether it also changes files that it does not name. */
function readEffect({ program, words, folder }: Command): "files" | "commits" | null {
  if (program === "gh") return words[1] === "pr" && words[2] === "checkout" ? "files" : null;
  if (program !== "git") return null;
  const git = readGit(words);
  const { verb, operands } = git;
  if (has(git, "--dry-run --help")) return null;
  if (REWRITES_FILES.has(verb) || (verb === "stash" && /^(?:pop|apply|branch)$/.test(operands[0] ?? "")))
    return "files";
  if (verb === "switch" || verb === "checkout") {
    if (has(git, "-b -B -c -C --create --force-create --orphan"))
      return operands.length > 0 ? "files" : "commits";
    return operands.length === 0 || (verb === "checkout" && checksOutFiles(git, folder)) ? null : "files";
  }
  if (verb === "reset") {
    const [target = "HEAD"] = operands;
    if (target === "HEAD" || checksOutFiles(git, folder)) return null;
    return has(git, "--hard --merge --keep") ? "files" : "commits";
  }
  const movesBranch = verb === "branch" && has(git, "-m -M --move -f --force") && !has(git, "-d -D --delete");
  return movesBranch || /^(?:commit|update-ref|filter-branch|filter-repo)$/.test(verb) ? "commits" : null;
}

/** The paths that a command writes, as far as its words say. */
function listWritten({ program, words, redirections, folder, elsewhere }: Command): string[] {
  const args = words.slice(1);
  const options = readOptions(
    args,
    /^(?:curl|wget)$/.test(program) ? new Set(program === "curl" ? ["-o", "--output"] : OUTPUTS) : undefined,
  );
  const { operands } = options;
  const names = redirections.filter(isWriting).map(({ target }) => target);
  const last = operands.at(-1) ?? "";
  if (/^(?:cp|mv|ln|install|rsync|scp)$/.test(program))
    names.push(last, ...operands.slice(0, -1).map((source) => join(last, basename(source))));
  else if (/^(?:curl|wget)$/.test(program)) {
    names.push(...listValues(options, [...OUTPUTS].join(" ")));
    if (program === "wget" || hasFlag(options, "-O --remote-name"))
      names.push(...operands.map((url) => basename(url)));
  } else if (
    /^(?:tee|patch|truncate|ed)$/.test(program) ||
    (/^(?:sed|perl)$/.test(program) && hasFlag(options, "-i --in-place"))
  )
    names.push(...operands);
  else if (program === "git" && /^(?:checkout|restore)$/.test(readGit(words).verb))
    names.push(...readGit(words).operands);
  return elsewhere === null ? names.flatMap((name) => moveTo(folder, name) ?? []) : [];
}

const listBefore = ({ order }: Command, { commands }: Reading): Command[] =>
  commands.slice(0, order).filter(({ elsewhere }) => elsewhere === null);

/** Whether staging or unstaging puts more in the way of a later verb than can be seen now. */
function exposesMore(first: GitCommand, verb: string): boolean {
  if (first.verb === "add") return verb === "reset";
  const unstages =
    first.verb === "reset"
      ? !has(first, "--hard --soft")
      : /^(?:restore|rm)$/.test(first.verb) && has(first, "-S --staged --cached");
  return unstages && /^(?:clean|checkout|restore)$/.test(verb);
}

function changesRepository(earlier: Command, command: Command): boolean {
  if (command.program !== "git" || (earlier.program !== "git" && earlier.program !== "gh")) return false;
  const { verb } = readGit(command.words);
  const first = readGit(earlier.words);
  const changes =
    verb === "stash"
      ? first.verb === "stash" && !/^(?:list|show|apply)$/.test(first.operands[0] ?? "")
      : exposesMore(first, verb) || (!BRANCH_FREE.has(verb) && readEffect(earlier) !== null);
  return changes && findTop(earlier.folder) === findTop(command.folder);
}

/** Whether it moves or links something into what the command deletes. */
function feedsDeletion(earlier: Command, command: Command): boolean {
  if (!/^(?:mv|ln)$/.test(earlier.program)) return false;
  const deleted = listDeleted(command).flatMap(
    (name) => moveTo(command.folder, name.replace(/\*.*/s, "") || ".") ?? [],
  );
  return listWritten(earlier).some((path) => deleted.some((each) => isWithin(path, each)));
}

/** The earlier command, if any, that changes what this one touches. */
export const findChanger = (command: Command, reading: Reading): Command | undefined =>
  command.elsewhere === null
    ? listBefore(command, reading).find(
        (earlier) => changesRepository(earlier, command) || feedsDeletion(earlier, command),
      )
    : undefined;

/** The command of the call itself that led to this one. */
function findRoot(command: Command, reading: Reading): Command {
  const starter = command.startedBy === null ? undefined : reading.commands[command.startedBy];
  return starter ? findRoot(starter, reading) : command;
}

/** Two commands of one script are not reported, since the agent cannot part them, and reviewers see the script. */
export function findFalsified(examined: Command[], reading: Reading): Facts["falsified"] {
  const runs = new Map<number, string[]>();
  for (const { path, startedBy } of [...reading.files, ...reading.unread])
    if (!runs.get(startedBy)?.push(path)) runs.set(startedBy, [path]);
  const writers = new Map<string, Command>();
  const switchers = new Map<string | null, Command>();
  for (const command of reading.commands) {
    if (command.elsewhere !== null) continue;
    const root = findRoot(command, reading);
    const paths = [...(runs.get(command.order) ?? []), findProgramFile(command) ?? []].flat();
    const suspects = [
      ...paths.flatMap((path) => [
        writers.get(path),
        switchers.size > 0 ? switchers.get(findTop(path)) : undefined,
      ]),
      ...(examined.includes(command)
        ? listBefore(command, reading).filter(
            (earlier) => changesRepository(earlier, command) || feedsDeletion(earlier, command),
          )
        : []),
    ];
    const by = suspects.map((each) => each && findRoot(each, reading)).find((each) => each && each !== root);
    if (by) return { command: root.text, by: by.text };
    for (const path of listWritten(command)) writers.set(path, command);
    const top = readEffect(command) === "files" && findTop(command.folder);
    if (top) switchers.set(top, command);
  }
  return null;
}
