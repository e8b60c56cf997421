import { foldName } from "./groups.ts";
import { nearest } from "./nearest.ts";
import { inside, type Place, quote, refuse, warn } from "./place.ts";
import { isRecord, isRemark } from "./read-file.ts";
import { isBlank, type Reader } from "./values.ts";

export interface Key<T> {
  read: Reader<T>;
  /** What holds when the key is left out, as the reference shows it. */
  default: string;
  description: string;
  /** For a key whose default would be unsafe to assume from null or blank text. */
  readsBlank?: boolean;
}

export const NONE = "none";

export const key = <T>(
  reader: Reader<T>,
  fallback: string | number | boolean,
  description: string,
): Key<T> => ({
  read: reader,
  default: String(fallback),
  description,
});

export type KeyTable = Record<string, Key<unknown>>;
export type ValuesOf<Table extends KeyTable> = { [K in keyof Table]?: ReturnType<Table[K]["read"]> };

function entriesOf(value: unknown, place: Place, fold: (key: string) => string) {
  if (!isRecord(value)) throw refuse(place, "this must be an object. Write it as { name: value, … }.");
  const entries = new Map<string, { typed: string; value: unknown }>();
  for (const [typed, entry] of Object.entries(value)) {
    if (isRemark(typed)) continue;
    const twin = entries.get(fold(typed));
    if (twin)
      throw refuse(place, `${quote(twin.typed)} and ${quote(typed)} are the same name. Keep one of them.`);
    entries.set(fold(typed), { typed, value: entry });
  }
  return entries;
}

export const foldKey = (key: string): string => foldName(key).replace(/[\s_-]/g, "");

/** An object with the keys of `table`, in any letter case. Null or blank text leaves a key unset. */
export function fields<Table extends KeyTable>(table: Table): Reader<ValuesOf<Table>> {
  const known = new Map(Object.entries(table).map(([name, key]) => [foldKey(name), { name, key }]));
  return (object, place) => {
    const values: Record<string, unknown> = {};
    for (const [folded, { typed, value }] of entriesOf(object, place, foldKey)) {
      const match = known.get(folded);
      if (!match) {
        const advice = () => `The nearest known key is "${nearest(typed, Object.keys(table))[0]}".`;
        warn(place, () => `unknown key ${quote(typed)} is ignored. ${advice()}`);
      } else if (match.key.readsBlank || (value !== null && !isBlank(value))) {
        values[match.name] = match.key.read(value, inside(place, typed));
      }
    }
    return values as ValuesOf<Table>;
  };
}

/** An object whose keys the user chooses, by lower-case name. */
export const named =
  <T>(read: Reader<T>, checkName?: (name: string, place: Place) => void): Reader<Map<string, T>> =>
  (object, place) =>
    new Map(
      [...entriesOf(object, place, foldName)].map(([name, { typed, value }]) => {
        if (name === "" || name === "*")
          throw refuse(place, `${quote(typed)} cannot be a name. Choose another.`);
        checkName?.(name, inside(place, typed));
        return [name, read(value, inside(place, typed))];
      }),
    );
