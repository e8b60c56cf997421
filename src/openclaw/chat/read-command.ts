import { nearest } from "../../config/nearest.ts";
import { BulletinError } from "../../common/errors.ts";
import { type Act, ACTS } from "./acts.ts";
import { firstWord, readWords, unquote } from "./words.ts";

export interface Place {
  /** The bulletin whose thread the command was typed in. */
  threadBulletinId: string | null;
  isBulletin(id: string): Promise<boolean>;
}

export interface Request {
  name: string;
  act: Act;
  args: Record<string, unknown>;
}

/** In a thread, a word that is plainly meant as an id is one, so that a typo is refused and not taken for a note. */
const LOOKS_LIKE_ID = /^(blt-\S+|\d{4,})$/i;

async function takeId(rest: string, act: Act, place: Place): Promise<[id: string, rest: string]> {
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
  const act = Object.hasOwn(ACTS, name) ? ACTS[name] : undefined;
  if (!act) {
    const [guess] = nearest(name, Object.keys(ACTS));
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
