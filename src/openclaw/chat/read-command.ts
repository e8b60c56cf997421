import { line } from "../../board/arguments/fields.ts";
import { type Flag, listFlags } from "../../board/arguments/flags.ts";
import { ACT_COMMANDS, asCommand, type CommandDeclaration } from "../../board/operations/commands.ts";
import { bulletinId } from "../../board/operations/common-fields.ts";
import { BulletinError } from "../../common/errors.ts";
import { nearest } from "../../config/nearest.ts";

interface Subcommand extends CommandDeclaration {
  usage: string;
  /** Whether it is about one bulletin, named first or known from the thread. */
  takesId: boolean;
  flags: Flag[];
  /** The argument that the first free word is. */
  word: string | undefined;
  /** The argument that the remaining free text is. */
  rest: string | undefined;
}

function formatUsage({ flag, input, placeholder, required, schema }: Flag, isFree: boolean): string {
  const value = schema.enum?.join("|") ?? (isFree && input === "text" ? flag : placeholder).toUpperCase();
  const typed = isFree ? value : `--${flag}${input === "switch" ? "" : ` ${value}`}`;
  return required ? typed : `[${typed}]`;
}

/** Free text is its list of names or its note. Beside a body it would be unclear which was meant, so there is none. */
function toSubcommand(declaration: CommandDeclaration, free?: { word?: string; rest?: string }): Subcommand {
  // A path typed in chat would name a file on the gateway's machine.
  const all = listFlags(declaration.fields).filter(({ input }) => input !== "files");
  const flags = all.filter(({ name }) => name !== "bulletinId");
  const hasBody = flags.some(({ input }) => input === "document");
  const { word, rest } = free ?? {
    word: flags.find(({ positional, input }) => positional && input === "word")?.name,
    rest: flags.find(({ positional, input }) =>
      input === "text" ? !hasBody : positional && input === "names",
    )?.name,
  };
  const usage = [...all.filter(({ name }) => name !== rest), ...all.filter(({ name }) => name === rest)]
    .map((flag) => formatUsage(flag, ["bulletinId", word, rest].includes(flag.name)))
    .join(" ");
  return { ...declaration, usage, takesId: all.length > flags.length, flags, word, rest };
}

const list = asCommand("list");

export const SUBCOMMANDS: Readonly<Record<string, Subcommand>> = {
  list: toSubcommand(list, { word: "status" }),
  search: { ...toSubcommand(list, { rest: "search" }), usage: "WORDS" },
  show: toSubcommand({ ...list, fields: { bulletinId, page: { ...line(""), placeholder: "n" } } }),
  post: toSubcommand(asCommand("post")),
  ...Object.fromEntries(Object.entries(ACT_COMMANDS).map(([name, command]) => [name, toSubcommand(command)])),
  outbox: toSubcommand(asCommand("outbox")),
  resend: toSubcommand(asCommand("resend")),
};

export interface Words {
  /** All that belongs to no flag, as typed. */
  rest: string;
  args: Record<string, string | string[] | true>;
}

// Phones turn `--` into a dash and straight quotes into curly ones.
const FLAG = /^(--|[—–])([a-z][a-z-]*)(?:=|\s+|$)/i;
const QUOTED = /^(?:["“„«]([^"“”«»]*)["”“»]|['‘]([^]*?)['’])(?=\s|$)/;
const WORD = /^\s*\S+\s*/;

const refuse = (message: string): BulletinError => new BulletinError("invalid_argument", message);

/** Without the quotes, if they hold the whole text. */
function unquote(text: string): string {
  const [all, double, single] = QUOTED.exec(text) ?? [];
  return all === text ? (double ?? single ?? text) : text;
}

function readWords(typed: string, flags: Flag[]): Words {
  let left = typed.trim();
  const take = (length: number): string => {
    const taken = left.slice(0, length);
    left = left.slice(length);
    return taken;
  };

  function flagAhead(): (Flag & { length: number }) | null {
    const [all = "", dash, name = ""] = FLAG.exec(left) ?? [];
    const found = flags.find(({ flag }) => flag === name.toLowerCase());
    if (found) return { ...found, length: all.length };
    // A mistyped --with-conditions must not slip into a reason, whatever the phone made of its dashes.
    if (!dash) return null;
    const known = flags.map(({ flag }) => `--${flag}`).join(", ") || "none";
    throw refuse(
      `--${name} is not a flag here (flags: ${known}). If it is part of a text, put that text in quotes.`,
    );
  }

  function takeText(): string {
    let text = "";
    while (left !== "" && !flagAhead()) {
      text += take((QUOTED.exec(left) ?? WORD.exec(left))?.[0].length ?? left.length);
      text += take(left.length - left.trimStart().length);
    }
    return text;
  }

  /** Text runs to the next flag, so that a phone needs no quotes. */
  function takeValue({ flag, input }: Flag): string {
    if (left === "" || flagAhead()) throw refuse(`--${flag} needs a value after it.`);
    const single = (input === "word" || input === "duration") && (QUOTED.exec(left) ?? WORD.exec(left));
    return unquote((single ? take(single[0].length) : takeText()).trim());
  }

  const words: Words = { rest: takeText(), args: {} };
  for (let next = flagAhead(); next; next = flagAhead()) {
    const { name, flag, input, length } = next;
    const earlier = words.args[name];
    if (earlier !== undefined && input !== "items") throw refuse(`--${flag} is given twice. Give it once.`);
    if (take(length).endsWith("=") && input === "switch") throw refuse(`--${flag} takes no value.`);
    if (input === "switch") words.args[name] = true;
    else if (input !== "items") words.args[name] = takeValue(next);
    else words.args[name] = [...(Array.isArray(earlier) ? earlier : []), takeValue(next)];
    left = left.trimStart();
    words.rest += takeText();
  }
  return { ...words, rest: words.rest.trim() };
}

/** The first word or quoted text, and what follows it. */
function firstWord(text: string): [word: string, rest: string] {
  const trimmed = text.trim();
  const [word = ""] = QUOTED.exec(trimmed) ?? WORD.exec(trimmed) ?? [];
  return [unquote(word.trim()), trimmed.slice(word.length).trim()];
}

export interface Place {
  /** The bulletin whose thread the command was typed in. */
  threadBulletinId: string | null;
  isBulletin(id: string): Promise<boolean>;
}

export interface Request {
  name: string;
  act: Subcommand;
  args: Record<string, unknown>;
}

/** In a thread, a word that is plainly meant as an id is one, so that a typo is refused and not taken for a note. */
const LOOKS_LIKE_ID = /^(blt-\S+|\d{4,})$/i;

async function takeId(rest: string, act: Subcommand, place: Place): Promise<[id: string, rest: string]> {
  const [word, after] = firstWord(rest);
  const { threadBulletinId } = place;
  const isVerdict = act.word === "verdict" && /^(approve|reject)$/i.test(word);
  if (threadBulletinId === null) {
    if (word !== "" && !isVerdict) return [word, after];
    throw new BulletinError(
      "missing_argument",
      "Name the bulletin by its id or the id's last four digits. Only inside its own thread can you leave that out.",
    );
  }
  const onlyAnIdFits = word !== "" && !act.word && !act.rest;
  const named = !isVerdict && (onlyAnIdFits || LOOKS_LIKE_ID.test(word) || (await place.isBulletin(word)));
  return named ? [word, after] : [threadBulletinId, rest];
}

export async function readCommand(typed: string, place: Place): Promise<Request> {
  const [first, after] = firstWord(typed);
  const name = first.toLowerCase() || (place.threadBulletinId === null ? "list" : "show");
  const act = Object.hasOwn(SUBCOMMANDS, name) ? SUBCOMMANDS[name] : undefined;
  if (!act) {
    const [guess] = nearest(name, Object.keys(SUBCOMMANDS));
    throw new BulletinError(
      "invalid_argument",
      `"${first}" is not something that /bulletin does. Try /bulletin ${guess ?? "help"}.`,
    );
  }
  const usage = `Use: /bulletin ${name} ${act.usage}`.trim();
  const words = readWords(after, act.flags);
  const args: Record<string, unknown> = { ...act.fixed, ...words.args };

  let { rest } = words;
  if (act.takesId) [args.bulletinId, rest] = await takeId(rest, act, place);
  if (act.word && rest !== "" && !(act.word in args)) [args[act.word], rest] = firstWord(rest);
  if (act.rest && rest !== "" && !(act.rest in args)) [args[act.rest], rest] = [unquote(rest), ""];
  if (rest !== "")
    throw new BulletinError("invalid_argument", `"${rest}" has no place in this command. ${usage}`);
  if (name === "search" && !args.search) throw new BulletinError("missing_argument", usage);
  return { name, act, args };
}
