import { readGit } from "./git.ts";
import { nameProgram, readOptions, wordSet } from "./words.ts";

const SEARCHERS = wordSet("grep egrep fgrep zgrep rg ag ack");
const SEARCH_VALUES = wordSet(
  `-e -f -m -A -B -C -g -t --regexp --file --max-count --context --after-context --before-context --glob --type
   --include --exclude --exclude-dir`,
);
const MESSAGE_VERBS = wordSet("commit tag merge stash notes");
const MESSAGE_FLAGS = wordSet("-m --message");
const HISTORY_VERBS = wordSet("log show diff rev-list");
const HISTORY_SEARCHES = wordSet("-S -G --grep");

/** The words of a command that only speak of something. */
export interface Mentions {
  /** What mentions them, such as `grep` or `git commit`. */
  speaker: string;
  /** The index of each, counted back from the last word, which wrappers do not change. */
  fromEnd: number[];
  /** Whether they are a commit message, as any text on standard input then is too. */
  isMessage: boolean;
}

const listPlaces = (args: string[], flags: ReadonlySet<string>): number[] =>
  readOptions(args, flags).flags.flatMap(({ name, at }) => (flags.has(name) ? at : []));

function listSearchPatterns(args: string[]): number[] {
  const { flags, places } = readOptions(args, SEARCH_VALUES);
  const given = flags.filter(({ name }) => name === "-e" || name === "--regexp").map(({ at }) => at);
  const hasNoOperand = given.length > 0 || flags.some(({ name }) => /^(?:-f|--files?)$/.test(name));
  return hasNoOperand ? given : places.slice(0, 1);
}

/** The list is closed: search patterns, commit messages, and an `echo` whose output nothing takes. */
export function findMentions(words: string[], isOutputUsed: boolean): Mentions | null {
  const program = nameProgram(words[0] ?? "");
  const { verb, args } = program === "git" ? readGit(words) : { verb: "", args: words.slice(1) };
  const isMessage = MESSAGE_VERBS.has(verb);
  let places: number[];
  if (isMessage) places = listPlaces(args, MESSAGE_FLAGS);
  else if (HISTORY_VERBS.has(verb)) places = listPlaces(args, HISTORY_SEARCHES);
  else if (SEARCHERS.has(verb || program)) places = listSearchPatterns(args);
  else if (!isOutputUsed && (program === "echo" || (program === "printf" && args[0] !== "-v")))
    places = [...args.keys()];
  else return null;
  return { speaker: `${program} ${verb}`.trim(), fromEnd: places.map((at) => args.length - at), isMessage };
}

export interface Span {
  pos: number;
  end: number;
}

/** Text to put in place of a span. */
export interface Edit extends Span {
  text: string;
}

/** The text of `span`, edited. An edit that lies inside another is dropped. */
export function applyEdits(source: string, span: Span, edits: readonly Edit[]): string {
  let [text, from] = ["", span.pos];
  for (const edit of edits.toSorted((a, b) => a.pos - b.pos || b.end - a.end)) {
    if (edit.pos < from || edit.end > span.end) continue;
    text += source.slice(from, edit.pos) + edit.text;
    from = edit.end;
  }
  return text + source.slice(from, span.end);
}

/** The parser drops comments, so they are found between the words that it kept. */
export function findComments(source: string, span: Span, words: readonly Span[]): Edit[] {
  const comments: Edit[] = [];
  let from = span.pos;
  for (const { pos, end } of [...words.toSorted((a, b) => a.pos - b.pos), { pos: span.end, end: span.end }]) {
    for (const { index, 0: comment } of source.slice(from, Math.max(from, pos)).matchAll(/#[^\n]*/g))
      comments.push({ pos: from + index, end: from + index + comment.length, text: "" });
    from = Math.max(from, end);
  }
  return comments;
}
