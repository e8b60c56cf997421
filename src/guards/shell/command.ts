import { type Context, spend } from "./context.ts";
import { follow } from "./follow.ts";
import { readGit, spellGit } from "./git.ts";
import { findPrinted, joinFeeds, passOn, UNKNOWN } from "./printed.ts";
import type { Command, Feed, Redirection } from "./reading.ts";
import { applyBuiltin, assign, moveTo } from "./scope.ts";
import { hasFlag, nameProgram, readOptions } from "./words.ts";
import { unwrap } from "./wrappers.ts";

/** A simple command, after expansion. */
export interface Typed {
  text: string;
  /** With its assignments and wrappers. */
  words: string[];
  redirections: Redirection[];
  /** Whether the context's input is its alone, and not that of a group or script around it. */
  ownsInput: boolean;
  substituted: Feed[];
}

/** Whether a redirection neither reads nor writes a file, as `2>&1` and `>/dev/null` do not. */
export const isIdle = ({ operator, target }: Redirection): boolean =>
  /^\/dev\/(?:null|stderr|stdout|tty)$/.test(target) || (operator.endsWith("&") && /^(?:\d|-)$/.test(target));

export const isWriting = (redirection: Redirection): boolean =>
  redirection.operator.includes(">") && !isIdle(redirection);

/** One spelling for the ways to type a command that mean the same. */
export function spell(words: readonly string[]): string[] {
  const [first = "", ...args] = words;
  const program = nameProgram(first);
  if (program === "git") return spellGit(readGit(words));
  if (program !== "rm") return [program, ...args];
  const options = readOptions(args);
  const flags = `${hasFlag(options, "-r -R --recursive") ? "r" : ""}${hasFlag(options, "-f --force") ? "f" : ""}`;
  return [program, ...(flags ? [`-${flags}`] : []), ...options.operands];
}

/** Remembers what a command writes, in case a later one runs it. */
function noteWrites(
  { program, words, redirections, elsewhere }: Command,
  printed: Feed[],
  { reader, scope }: Context,
) {
  const written = redirections
    .filter(isWriting)
    .map(({ operator, target }) => ({ target, appends: operator.endsWith(">>") }));
  if (program === "tee") {
    const options = readOptions(words.slice(1));
    for (const target of options.operands) written.push({ target, appends: hasFlag(options, "-a --append") });
  }
  const text = written.length > 0 && elsewhere === null ? joinFeeds(printed) : null;
  for (const { target, appends } of text ? written : []) {
    const path = moveTo(scope.folder, target);
    if (path !== null) reader.write(path, text ?? "", appends);
  }
}

/** Adds a command to the reading, and after it everything that it runs. */
export function addCommand(typed: Typed, context: Context) {
  const { reader, scope, input, isBranch } = context;
  const { wrappers, words, moves, elsewhere, isBulk, isWhole } = unwrap(typed.words);
  if (!isWhole) reader.reading.isWhole = false;
  const program = nameProgram(words[0] ?? "");
  const folders = program === "git" ? [...moves, ...readGit(words).moves] : moves;
  const given = typed.ownsInput && input ? input.feeds : [];
  const command: Command = {
    order: reader.reading.commands.length,
    text: context.shownAs ?? context.lead + typed.text,
    program,
    words,
    wrappers: [...context.wrappers, ...wrappers],
    folder: elsewhere === null ? folders.reduce(moveTo, scope.folder) : null,
    elsewhere: context.elsewhere ?? elsewhere,
    redirections: typed.redirections,
    inputs: given.flatMap((feed) => (feed !== UNKNOWN && "text" in feed ? feed.text : [])),
    code: [],
    isBulk: isBulk || context.isBulk,
    isRepeated: context.isRepeated,
    isInteractive: false,
    file: context.file,
    startedBy: context.startedBy,
    speaker: null,
    searched: [],
  };
  spend(context, given.length + command.inputs.reduce((sum, text) => sum + text.length, 0));
  reader.reading.commands.push(command);

  if (context.isOutputUsed) reader.captured.add(program);
  if (program === "mkdir") for (const word of words.slice(1)) reader.made.add(moveTo(command.folder, word));
  if (words.length === 0) for (const word of wrappers) assign(scope, word, { isBranch });
  else if (elsewhere === null) applyBuiltin(scope, program, words.slice(1), isBranch);
  if (words.join() === "exec" && typed.redirections.some(isWriting)) scope.isRedirected = true;

  const outcomes = follow(command, context, typed.substituted);
  const copies = program === "cat" || program === "tee";
  const printed =
    outcomes.size > 0
      ? passOn([...outcomes.values()].flatMap((outcome) => outcome.printed))
      : (findPrinted(command) ?? (copies && input ? input.feeds.splice(0) : passOn(given)));
  noteWrites(command, printed, context);
  return { command, outcomes, printed };
}
