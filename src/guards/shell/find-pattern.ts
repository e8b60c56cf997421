import { fold, holdsInOrder, matchesWhole } from "../patterns.ts";
import { isIdle } from "./command.ts";
import type { Command, Reading } from "./reading.ts";
import { dropComments } from "./statements.ts";

const OPERATOR = /[|&;\n]/;
/** Keywords and brackets lie between commands as operators do, so a pattern with one is about more than a command. */
const GRAMMAR =
  /(?:^|\*) ?(?:(?:IF|THEN|ELIF|ELSE|FOR|WHILE|UNTIL|DO|CASE|SELECT|FUNCTION|TIME|!|\{)[ *]|\(|\$\(|\S{1,80}\(\))|[ *](?:DONE|FI|ESAC) ?$/;

/** A pattern's last space matches the end of a command too. */
const pad = (text: string): string => fold(` ${text} `);
const spaceOperators = (text: string): string =>
  text.replace(/ ?(\|\|?|&&) ?/g, " $1 ").replace(/ {2,}/g, " ");

interface Folded {
  commands: string[][];
  scripts: string[];
}

const FOLDED = new WeakMap<Reading, Folded>();

function foldReading(reading: Reading): Folded {
  const folded = FOLDED.get(reading) ?? {
    commands: reading.commands.map(({ searched, code, file, wrappers, words }) => {
      const loaded = code.filter((each) => each.file !== file);
      const line = loaded.length > 0 ? [...wrappers, ...words].join(" ").slice(0, 500) : "";
      return [...searched, ...loaded.map(({ text }) => `${line} ${dropComments(text)}`)].map(pad);
    }),
    scripts: reading.scripts.map(({ text }) => pad(text)),
  };
  FOLDED.set(reading, folded);
  return folded;
}

const unquote = (text: string): string => fold(text.replace(/["']/g, "")).trim();

/** Whether an `except` pattern matches the whole of a command, or of the one that ran its file. */
export function isFreed(command: Command, reading: Reading | null, except: readonly string[]): boolean {
  if (except.length === 0) return false;
  const { text, wrappers, words, redirections, inputs, startedBy } = command;
  const forms = redirections.every(isIdle) ? [text, [...wrappers, ...words].join(" ")] : [text];
  const wholes = forms.map((form) => unquote([form, ...inputs].join(" ")));
  if (except.some((pattern) => wholes.some((whole) => matchesWhole(unquote(pattern), whole)))) return true;
  const starter = reading?.commands[startedBy ?? -1];
  return starter !== undefined && isFreed(starter, reading, except);
}

/** The commands in which a pattern is found. A null stands for text that is in no one command. */
export function findPattern(
  pattern: string,
  reading: Reading,
  except: readonly string[],
): (Command | null)[] {
  const { commands, scripts } = foldReading(reading);
  const folded = fold(pattern);
  const pieces = folded.split("*").filter(Boolean);
  const having = (wanted: string[]): Command[] =>
    reading.commands.filter(({ order }) => commands[order]?.some((text) => holdsInOrder(text, wanted)));
  // A pattern that begins with `echo` or `git commit` is about the mention itself.
  const speaking = reading.commands.filter(
    ({ speaker, text, inputs }) =>
      speaker !== null &&
      folded.startsWith(fold(speaker)) &&
      holdsInOrder(pad([text, ...inputs].join(" ")), pieces),
  );
  // In `ssh*"rm`, the quote stands between a wrapper and a command that is read without it.
  const unquoted =
    pieces.length > 1 && /["']/.test(pattern)
      ? having(pieces.map((piece) => piece.replace(/["']/g, "")))
      : [];
  const isTyped = unquoted.length > 0 && scripts.some((text) => holdsInOrder(text, pieces));
  const found = [...new Set([...having(pieces), ...speaking, ...(isTyped ? unquoted : [])])];

  const hasOperator = OPERATOR.test(pattern) || GRAMMAR.test(folded);
  const spaced = spaceOperators(folded).split("*");
  const isInScript = reading.scripts.some(({ isParsed, startedBy }, at) => {
    const text = scripts[at] ?? "";
    // Where a command has it, that explains why the script around the command has it too.
    if (!hasOperator && isParsed && (pieces.length > 1 || found.length > 0)) return false;
    if (!holdsInOrder(text, pieces) && !(hasOperator && holdsInOrder(spaceOperators(text), spaced)))
      return false;
    const starter = reading.commands[startedBy ?? -1];
    return !(starter && isFreed(starter, reading, except));
  });
  if (!isInScript) return found;
  // `curl*| sh` is laid to each `curl`.
  const first = pattern.split(OPERATOR).find((part) => /[^\s*]/.test(part)) ?? pattern;
  const starts = hasOperator ? having(fold(` ${first.trim()}`).split("*")) : [];
  const held = [...new Set([...found, ...starts])];
  const isExplained =
    held.length > 0 && (reading.scripts.every(({ isParsed }) => isParsed) || except.length === 0);
  return isExplained ? held : [...held, null];
}
