import type { BulletinError } from "../common/errors.ts";
import { invalidSettings } from "./read-file.ts";
import type { Lookup } from "./references.ts";

/** What one reading of the settings collects on its way. */
export interface Reading {
  lookup: Lookup;
  secrets: Set<string>;
  warnings: Set<string>;
  unsetWarnings: Set<string>;
}

/** Where a value stands: its file, and the keys that lead to it. */
export interface Place {
  reading: Reading;
  file: string;
  keys: readonly string[];
}

const MAX_WARNINGS = 50;

/** Text from a file, made fit for a message. */
export const quote = (text: string): string =>
  JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);

export const inside = (place: Place, key: string): Place => ({ ...place, keys: [...place.keys, key] });

function describe({ file, keys }: Place): string {
  const path = keys.map((key) => (/^[\w-]{1,80}$/.test(key) ? key : quote(key))).join(".");
  return path ? `${file}, at ${path}` : file;
}

export const locate = (place: Place, problem: string): string => `${describe(place)}: ${problem}`;

export const refuse = (place: Place, problem: string): BulletinError =>
  invalidSettings(describe(place), problem);

/** The message is built lazily, because only the first few warnings are kept. */
export function warn(place: Place, problem: () => string): void {
  const { warnings } = place.reading;
  if (warnings.size < MAX_WARNINGS) warnings.add(locate(place, problem()));
  else warnings.add(`${place.file}: there are more warnings. Mend these to see the rest.`);
}

export function warnOfUnset(place: Place, problem: string): void {
  for (const list of [place.reading.warnings, place.reading.unsetWarnings]) list.add(locate(place, problem));
}
