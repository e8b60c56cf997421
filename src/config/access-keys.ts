import { foldName } from "./groups.ts";
import { isSlipFor } from "./nearest.ts";
import { foldKey } from "./objects.ts";
import { inside, locate, type Place, quote } from "./place.ts";
import { isRecord, isRemark } from "./read-file.ts";

const ACCESS_KEYS = ["members", "required"] as const;
type AccessKey = (typeof ACCESS_KEYS)[number];

/** What other programs call these keys. On a board, such a word can only be meant to restrict it. */
const SYNONYM =
  /(?<!re)member|requir|^(private|public|visib|access|acl|allow|deny|restrict|whitelist|only|agent|user|group|team|reader|participant|subscriber|approver|mandatory)/;

/** A misplaced brace cannot nest a key deeper than this. */
const MAX_DEPTH = 4;

/** A key that looks meant as `members` or `required`, but is mistyped or misplaced and so has no effect. */
export interface Doubt {
  /** The board's name as typed, or every board that does not set this key for itself. */
  about: { board: string } | { lacking: AccessKey };
  /** Where it stands, what is wrong, and the remedy. */
  problem: string;
}

const entriesIn = (value: unknown): [string, unknown][] =>
  isRecord(value) ? Object.entries(value).filter(([key]) => !isRemark(key)) : [];

const meantKey = (typed: string): AccessKey | undefined =>
  ACCESS_KEYS.find((key) => isSlipFor(foldKey(typed), key));

/** The names of the objects, at or under this one, that hold an access key. */
function findHolders(name: string, value: unknown, depth = 0): string[] {
  if (depth > MAX_DEPTH) return [];
  if (Array.isArray(value)) return value.flatMap((item) => findHolders(name, item, depth + 1));
  return entriesIn(value).flatMap(([key, inner]) =>
    meantKey(key) ? [name] : findHolders(key, inner, depth + 1),
  );
}

function doubtStray(typed: string, key: AccessKey, place: Place): Doubt {
  const problem = `${quote(typed)} stands outside any board. Write it as boards: { NAME: { ${key}: […] } }.`;
  return { about: { lacking: key }, problem: locate(place, problem) };
}

function doubtBoard(board: string, entry: unknown, place: Place, known: ReadonlySet<string>): Doubt[] {
  const entries = entriesIn(entry);
  const hasMembers = entries.some(([typed]) => foldKey(typed) === "members");
  return entries.flatMap(([typed, value]) => {
    if (known.has(foldKey(typed))) return [];
    const holders = findHolders(typed, value);
    // On a board, only the access keys take a list.
    const alike = meantKey(typed) || SYNONYM.test(foldKey(typed)) || (Array.isArray(value) && !hasMembers);
    if (!alike && holders.length === 0) return [];
    const advice = `Write "${meantKey(typed) ?? "members"}" directly in the board's entry, or remove the key.`;
    const problem = locate(place, `unknown key ${quote(typed)} may be meant to limit access. ${advice}`);
    const others = holders.filter((name) => name !== typed || foldName(name) === "general");
    return [board, ...others].map((name) => ({ about: { board: name }, problem }));
  });
}

function doubtTopLevel(typed: string, value: unknown, place: Place): Doubt[] {
  const key = meantKey(typed);
  if (key) return [doubtStray(typed, key, place)];
  const advice = 'Boards belong under "boards", each by its name.';
  const problem = locate(place, `unknown key ${quote(typed)} holds a board's access keys. ${advice}`);
  return findHolders(typed, value).map((name) => ({
    about: isSlipFor(foldKey(name), "boards") ? { lacking: "members" } : { board: name },
    problem,
  }));
}

/** A list with such a name directly under `boards` is a misplaced access key, not a board. */
export const isStrayAccessKey = (typed: string, value: unknown): boolean =>
  meantKey(typed) !== undefined && !isRecord(value);

/** The access keys of a settings file that are mistyped or misplaced, given the keys that each level has. */
export function findDoubts(content: unknown, file: Place, keys: { top: object; board: object }): Doubt[] {
  const foldAll = (table: object) => new Set(Object.keys(table).map(foldKey));
  const [top, board] = [foldAll(keys.top), foldAll(keys.board)];
  return entriesIn(content).flatMap(([typed, value]) => {
    if (foldKey(typed) !== "boards") return top.has(foldKey(typed)) ? [] : doubtTopLevel(typed, value, file);
    const place = inside(file, typed);
    return entriesIn(value).flatMap(([name, entry]) =>
      isStrayAccessKey(name, entry)
        ? doubtStray(name, meantKey(name) ?? "members", place)
        : doubtBoard(name, entry, inside(place, name), board),
    );
  });
}
