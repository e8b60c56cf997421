// Tells a literal value from code, a reference or a placeholder. A mask over any of those would hide from a
// reviewer what the text does, so where a value could be either, it is left to be read.

/** Where a secret stands in a text. */
export interface Found {
  start: number;
  end: number;
  /** In lower case, with dashes. The mask names it. */
  kind: string;
}

export interface Literal {
  start: number;
  value: string;
  quoted: boolean;
}

/** The quotes may be escaped, as in JSON inside a command. */
const QUOTED = /(\\?["'])([^"'`\\\r\n]*)\1/y;
const BARE = /[^\s"'`\\;&|<>()]*/y;
/** No shell need ever read an environment file, so its values hold the shell's operators unquoted. */
const BARE_IN_ENV_FILE = /[^\s"'`\\]*/y;

/** The value that starts at `at`, without its quotes. */
export function readLiteral(text: string, at: number, inEnvFile = false): Literal {
  QUOTED.lastIndex = at;
  const [, quote, inside] = QUOTED.exec(text) ?? [];
  if (quote) return { start: at + quote.length, value: inside ?? "", quoted: true };
  const bare = inEnvFile ? BARE_IN_ENV_FILE : BARE;
  bare.lastIndex = at;
  return { start: at, value: (bare.exec(text)?.[0] ?? "").replace(/[,.]$/, ""), quoted: false };
}

/** A diff's next file, a comment, an escape, a string that ends on its line, or a quote that is left open. */
const QUOTING = /^(\+\+\+ )|^[+-]?[ \t]{0,40}#.*|\\.|'[^'\n]*'|"[^"\\\n]*"|(["'])/gm;

/** Where a quote surely opens a string. After one that is left open, any other could be closing it. */
export function findOpeningQuotes(text: string, isDiff: boolean): Set<number> {
  const opening = new Set<number>();
  let isOpen = false;
  for (const { 1: nextFile, 2: leftOpen, index } of text.matchAll(QUOTING)) {
    if (leftOpen || (nextFile && isDiff)) isOpen = Boolean(leftOpen);
    else if (!isOpen) opening.add(index);
  }
  return opening;
}

/** What a shell or a template fills in, or a file that could be run. It is no secret wherever it stands. */
const FILLED_IN =
  /\$[({]|`|[<>]\(|\{\{|\{%|<%|#\{|^\$[A-Za-z_]*$|^%\w+%$|^<.*>$|^\[.*\]$|^(?:\.{1,2}|~)\/|^\/[a-z_.-]+(?:\/|$)|^[a-z][a-z0-9+]*:\/\//;
/** In a program or a command, a reference, a format, a call, an index, a path, or the code between two strings. */
const EXPRESSION =
  /^\$\w|%\(|\{[\w.[\]]*\}|%[sdv]$|^[!&*@]{1,2}[A-Za-z_.-]+$|[a-z_]{3}[([]|\w\[$|^[+.,].*[+.,]$|^[;&|)=:,{[-]|^[a-z_.-]+\/[a-z_.-]+(?:\/|$)|^[A-Za-z_]+(?:\??\.[A-Za-z_]+)+!?$/;
const PLACEHOLDER =
  /^(?:(?:my|new|old|the|db|user)?[_-]?(?:pass(?:word|wd|phrase)?|pwd?|token|(?:api[_-]?)?key)|true|false|yes|no|on|off|null|nil|none|undefined|required|optional|string|str|text|value|prompt|ask|always|never|auto|\d)$|^your(?:[_ -]|[a-z]*$)|[_-]here$|redacted|placeholder|\.\.\.|…|^\W+$|xxxx|^x+$|\*\*\*/i;
const CONSTANT = /^[A-Z]+(?:_[A-Z]+)+$/;

/** An operator, and then what could be a command or a file. A quote that seems to open a string may close one. */
const COMMAND_AFTER = /[;&|<>](?:[a-z_-]{2,40}\d?(?=$|[;&|<>${])|[\w.~-]{0,40}\/|\$)/;

const WORD_AFTER = /[;&|<>][a-z_.-]{3,40}\d{0,3}(?=$|[;&|<>${])/i;
/** A shell reads the words after these a second time, without their quotes. */
const READS_AGAIN = /\b(?:ssh|eval|su|watch|echo|printf)\s[^\n]*$/;

/** Gives the part of a quoted value that no shell could run. A command's name need not be in lower case. */
export function cutBeforeCommand(
  text: string,
  start: number,
  value: string,
  isEnclosed: () => boolean,
): string {
  const word = WORD_AFTER.exec(value);
  if (!word || (isEnclosed() && !READS_AGAIN.test(text.slice(Math.max(0, start - 300), start)))) return value;
  return value.slice(0, word.index);
}

/** How a text uses its shell variables. */
export interface Variables {
  set: Set<string>;
  read: Set<string>;
  /** Those whose value is run as code. */
  run: Set<string>;
}

/** A variable that stands where a command does. PHP's and Perl's go on with an operator. */
const RUNS_VARIABLE =
  /(?:^(?<!\\\r?\n)[+-]?|[;&|]|\$\(|\b(?:sudo|exec|env|xargs|source|then|do|time|nohup|(?:ba|z|da)?sh(?: +-\w{0,5}c)?) )[ \t]{0,40}["']?\$\{?(\w+)\b(?![ \t]{0,40}(?:[=,.[?]|->))/gm;
const EVALUATES = /\beval\b|\b(?:ba|z|da)?sh +</;
const PIPES_TO_SHELL = /\| *(?:sudo +)?(?:ba|z|da)?sh\b/;
const runsItsWords = (line: string): boolean =>
  EVALUATES.test(line) || (PIPES_TO_SHELL.test(line) && /\b(?:echo|printf)\b|<<</.test(line));
const READS_VARIABLE = /\$\{?(\w+)/g;

const namesIn = (text: string, pattern: RegExp): string[] =>
  Array.from(text.matchAll(pattern), ([, name = ""]) => name);

export function listVariables(text: string): Variables {
  const evaluated = text.split("\n").filter((line) => line.includes("$") && runsItsWords(line));
  return {
    set: new Set(namesIn(text, /\b(\w+)=/g)),
    read: new Set(namesIn(text, READS_VARIABLE)),
    run: new Set([...namesIn(text, RUNS_VARIABLE), ...namesIn(evaluated.join("\n"), READS_VARIABLE)]),
  };
}

/** As much of a value as is surely literal. Empty if none of it is, or it only stands for a secret. */
export function keepLiteral(value: string, variables: () => Variables, inEnvFile = false): string {
  if (FILLED_IN.test(value) || (!inEnvFile && EXPRESSION.test(value))) return "";
  const expands = (name: string): boolean => /^[A-Z_]{3,}$/.test(name) || variables().set.has(name);
  if (namesIn(value, READS_VARIABLE).some(expands)) return "";
  const literal = value.slice(0, COMMAND_AFTER.exec(value)?.index);
  return PLACEHOLDER.test(literal) || CONSTANT.test(literal) ? "" : literal;
}

/** Whether it has what no word has: a digit or a sign among its letters. */
export const isUnlikeWords = (value: string): boolean => /[a-z]/i.test(value) && /[\d!@#$%^&*]/.test(value);

/** Whether it looks drawn at random: it keeps changing between small letters, capitals and digits. */
export function looksRandom(value: string): boolean {
  const changes = value.match(/\d(?=[a-z])|[a-z](?=\d)/gi)?.length ?? 0;
  // A capital that starts a word, as in `DotDotToken`, is no such change.
  const humps = value.match(/[a-z](?=[A-Z](?![a-z]{2}))/g)?.length ?? 0;
  return value.length >= 12 && (changes >= 3 || humps * 8 > value.length || /\d{6}/.test(value));
}
