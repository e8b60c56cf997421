import type { Feed, Language, Reading } from "./reading.ts";
import type { Scope } from "./scope.ts";

/** Standard input. Whoever reads it empties it. */
export interface Input {
  feeds: Feed[];
}

/** What came of reading one script. */
export interface Outcome {
  /** Without its mentions. */
  text: string;
  /** Whether it is one command that mentions nothing, and so can be matched as part of the one around it. */
  isSimple: boolean;
  printed: Feed[];
}

/** What lasts for the whole of one reading. */
export interface Reader {
  reading: Reading;
  readsFiles: boolean;
  /** How many more characters may be read. */
  room: number;
  /** The text of each file that was loaded, or that an earlier command of the call writes. */
  texts: Map<string, string | null>;
  /** The shell functions that seem to run their arguments. */
  runners: Set<string>;
  /** The programs and functions whose output has been piped or saved. An `echo` in one is no mere mention. */
  captured: Set<string>;
  /** The folders that `mkdir` has been given. */
  made: Set<string | null>;
  write(path: string, text: string, appends: boolean): void;
  readScript(text: string, context: Context, language: Language): Outcome;
}

/** The surroundings of a command. */
export interface Context {
  reader: Reader;
  scope: Scope;
  file: string | null;
  startedBy: number | null;
  /** The files and their parts that led to it. One that runs itself is read only once. */
  running: string[];
  /** How many files deep it is. */
  depth: number;
  /** How many scripts, substitutions and expansions deep it is. */
  nesting: number;
  elsewhere: string | null;
  wrappers: string[];
  /** What is shown before its own text, such as `ssh prod `. */
  lead: string;
  /** What is shown in place of its own text. */
  shownAs: string | null;
  input: Input | null;
  isOutputUsed: boolean;
  /** Whether its output becomes a commit message. */
  isMessage: boolean;
  /** Whether it may or may not run. */
  isBranch: boolean;
  isBulk: boolean;
  isRepeated: boolean;
}

export const MAX_CHARACTERS = 4_000_000;
const MOST_COMMANDS = 100_000;
const MOST_NESTED = 16;

export class PastLimit extends Error {}

/** Counts text against the reading's limits, so that no script can make it endless. */
export function spend({ reader, nesting }: Context, characters: number): void {
  reader.room -= characters;
  if (reader.room < 0 || nesting > MOST_NESTED || reader.reading.commands.length > MOST_COMMANDS)
    throw new PastLimit();
}
