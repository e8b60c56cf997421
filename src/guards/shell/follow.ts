import { type Context, type Outcome, spend } from "./context.ts";
import { expandStars, isShellScript, isStockTool, MAX_FILE_BYTES, readStart } from "./local-files.ts";
import { UNKNOWN } from "./printed.ts";
import type { Command, Feed, Language, UnreadFile } from "./reading.ts";
import { listRuns, listRunsInCode, type Run } from "./runs.ts";
import { assign, createScope, forkScope, moveTo, setArguments, setFolder, setVariable } from "./scope.ts";
import { isPackageManager, listTasks, readManager } from "./tasks.ts";
import { isAssignment, joinWords } from "./words.ts";

const MOST_FILES_DEEP = 3;
const OPENING_BYTES = 2048;
/** Each command of a script repeats the wrappers that led to it, so only so much of them is kept. */
const MAX_LEAD_LENGTH = 500;
const MOST_LEAD_WORDS = 40;
/** How psql, sqlite3 and mysql load another file. */
const SQL_INCLUDE =
  /^[ \t]*(\\ir|\\include_relative|\\i|\\include|\.read|source|\\\.)[ \t]+['"]?([^\s;'"]+)/gim;

/** A command whose scripts, files and statements are being read. */
interface Following {
  command: Command;
  context: Context;
  /** What came of each script among its arguments or input, by the script's text. */
  outcomes: Map<string, Outcome>;
}

/** The surroundings of the shell that a command starts. */
function enter({ command, context }: Following, { isSourced, isImplied, args = [], text }: Run): Context {
  const isHere = command.elsewhere === context.elsewhere;
  let { scope } = context;
  if (!isSourced) {
    scope = isHere ? forkScope(scope, command.program === "trap") : createScope(null);
    setFolder(scope, command.folder);
    for (const word of command.wrappers.slice(-MOST_LEAD_WORDS))
      if (isHere && isAssignment(word)) assign(scope, word, { exports: true });
    for (const name of ["0", "BASH_SOURCE"]) setVariable(scope, name, args[0]);
    setArguments(scope, command.isBulk ? null : args.slice(1));
  }
  let room = MAX_LEAD_LENGTH;
  const keep = (word: string): boolean => word !== text && (room -= word.length + 1) > 0;
  const leading = command.wrappers.slice(0, MOST_LEAD_WORDS).filter(keep);
  return {
    ...context,
    scope,
    nesting: context.nesting + 1,
    elsewhere: command.elsewhere?.slice(0, MAX_LEAD_LENGTH) ?? null,
    wrappers: [...leading, ...command.words.slice(0, MOST_LEAD_WORDS).filter(keep)],
    lead: leading
      .map((word) => `${word} `)
      .join("")
      .replace(/\b(?:ba|z)?sh -l?c /g, ""),
    shownAs: isImplied ? command.text.slice(0, MAX_LEAD_LENGTH) : null,
    isBulk: command.isBulk,
  };
}

function noteUnread(
  { command, context }: Following,
  path: string,
  why: UnreadFile["why"],
  language: Language,
): null {
  context.reader.reading.unread.push({ path, why, language, startedBy: command.order });
  return null;
}

function load(following: Following, path: string, language: Language): string | null {
  const { context } = following;
  const { texts } = context.reader;
  if (!texts.has(path)) {
    const start = readStart(path, MAX_FILE_BYTES);
    if (start && !start.isWhole) return noteUnread(following, path, "too_large", language);
    texts.set(path, start?.text ?? null);
  }
  const text = texts.get(path) ?? null;
  spend(context, text?.length ?? path.length);
  return text;
}

/** Reads the text of a file, or of one part of it, unless that is where the command itself came from. */
function followFile(
  following: Following,
  run: Run,
  path: string,
  part: string | null,
  text: string,
  folder?: string,
) {
  const { command, context } = following;
  const { reading } = context.reader;
  const key = `${path}\0${part}`;
  if (context.running.includes(key)) return;
  // One package script that runs another is no deeper, since it is in the same file.
  const depth = context.depth + (part !== null && path === context.file ? 0 : 1);
  if (depth > MOST_FILES_DEEP) return void noteUnread(following, path, "too_deep", run.language);
  const isGuess = command.folder === null && command.elsewhere === null;
  reading.files.push({ path, part, text, isGuess, startedBy: command.order });
  const inner = {
    ...enter(following, run),
    file: path,
    startedBy: command.order,
    running: [...context.running, key],
    depth,
    lead: "",
    wrappers: [],
  };
  if (folder !== undefined && !isGuess) setFolder(inner.scope, folder);
  followText({ ...following, outcomes: new Map() }, run.language, text, inner);
}

function followPath(following: Following, run: Run, pattern: string): void {
  const { reader } = following.context;
  if (!reader.readsFiles || run.language === "other") return;
  for (const path of expandStars(pattern)) {
    const known = reader.texts.get(path);
    const start = known ?? readStart(path, OPENING_BYTES)?.text ?? "\0";
    if (run.isProgram && !isShellScript(start)) continue;
    if (known === undefined && run.language === "shell" && isStockTool(start)) continue;
    const text = load(following, path, run.language);
    if (text !== null) followFile(following, run, path, null, text);
    else if (reader.texts.has(path)) noteUnread(following, path, "not_found", run.language);
  }
}

/** A file on another machine is not ours to read. After a `cd` that was lost, the last known folder is tried. */
const findBase = ({ command, context }: Following): string | null =>
  command.elsewhere === null ? (command.folder ?? context.scope.lastFolder) : null;

function followName(following: Following, run: Run, name: string, base = findBase(following)): void {
  const path = following.command.elsewhere === null ? moveTo(base, name) : null;
  if (path !== null) followPath(following, run, path);
  else if (!run.isProgram) noteUnread(following, name, "not_found", run.language);
}

function followText(following: Following, language: Language, text: string, inner: Context): void {
  const { command, outcomes } = following;
  if (language === "shell" || language === "powershell")
    return void outcomes.set(text, inner.reader.readScript(text, inner, language));
  spend(inner, text.length);
  command.code.push({ language, text, file: inner.file });
  const within = { ...following, context: inner, outcomes: new Map<string, Outcome>() };
  if (language === "other") for (const run of listRunsInCode(command.program, text)) followRun(within, run);
  else
    for (const [, how = "", name = ""] of text.matchAll(SQL_INCLUDE)) {
      const isRelative = /^\\i\w*r(?:elative)?$/.test(how) && inner.file !== null;
      followName(within, { language }, name, isRelative ? moveTo(inner.file, "..") : undefined);
    }
}

function followFeeds(following: Following, run: Run, feeds: Feed[]): void {
  const emptied = { ...following, context: { ...following.context, input: { feeds: [] } } };
  for (const feed of feeds)
    if ("path" in feed) followPath(emptied, run, feed.path);
    else if (feed !== UNKNOWN) followText(emptied, run.language, feed.text, enter(emptied, run));
}

function followRun(following: Following, run: Run): void {
  const { command, context } = following;
  if (run.text !== undefined) followText(following, run.language, run.text, enter(following, run));
  else if (run.path !== undefined) followName(following, run, run.path);
  else if (context.input) followFeeds(following, run, context.input.feeds.splice(0));
  else command.isInteractive = run.waits ?? false;
}

function followTasks(following: Following): void {
  const { command, context } = following;
  const { program, words } = command;
  const base = context.reader.readsFiles ? findBase(following) : null;
  const args = words.slice(1);
  const tasks = base === null ? [] : listTasks(program, args, base, (path) => load(following, path, "shell"));
  for (const { path, name, text, folder } of tasks)
    followFile(following, { language: "shell" }, path, name, text, folder);
  if (tasks.length > 0 || !isPackageManager(program) || program === "npm") return;
  // The others run an installed program if no script has that name.
  const { verb, rest } = readManager(program, args);
  if (!/^(?:install|add|remove|rm|exec|)$/.test(verb))
    followRun(following, { language: "shell", text: joinWords([verb, ...rest]), isImplied: true });
}

/**
 * Reads whatever a command is given to run. `substituted` is the output of its substitutions that could not be
 * filled in, such as `$(cat drop.sql)`. Returns what came of each script that the call itself spells out.
 */
export function follow(command: Command, context: Context, substituted: Feed[]): Map<string, Outcome> {
  const following = { command, context, outcomes: new Map<string, Outcome>() };
  const runs = listRuns(command.program, command.words);
  if (context.reader.runners.has(command.program))
    runs.push({ language: "shell", text: joinWords(command.words.slice(1)), isSourced: true });
  for (const run of runs) {
    if (/^(?:[$<]\(|`)/.test(run.text ?? run.path ?? "")) followFeeds(following, run, substituted.splice(0));
    followRun(following, run);
  }
  followTasks(following);
  return following.outcomes;
}
