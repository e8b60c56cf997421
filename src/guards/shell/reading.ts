/** What a shell would do with a call's text, as far as can be told without running any of it. */
export interface Reading {
  /** In the order in which they start. A function's commands come at the end of the script that defines it. */
  commands: Command[];
  scripts: Script[];
  files: LocalFile[];
  unread: UnreadFile[];
  /** False if it was too long or too deeply nested to read to the end. */
  isWhole: boolean;
}

/** One program with its arguments. */
export interface Command {
  /** Its place in the reading's `commands`. */
  order: number;
  /** As typed, with its wrappers. Show this rather than `words`. */
  text: string;
  /** The first word with no folder, version or `.exe`, in lower case. Empty if it only assigns or redirects. */
  program: string;
  /** Without wrappers or quotes. A variable is filled in if its value is known, and is otherwise as typed. */
  words: string[];
  /** The words that lead up to it, such as `sudo`, `NAME=value` or `ssh prod`. */
  wrappers: string[];
  /** Where it runs, after any `cd` or `git -C`. Null if that is unknown, as it is on another machine. */
  folder: string | null;
  /** The machine or container that it runs in, such as `ssh prod`. Null if it runs here. */
  elsewhere: string | null;
  redirections: Redirection[];
  /** The text on its standard input, where the call itself gives it. */
  inputs: string[];
  /** The SQL or other code that it is given to run. Shell code becomes commands instead. */
  code: Code[];
  /** Whether `xargs` or the like runs it on things that the text does not name. */
  isBulk: boolean;
  /** Whether it is in a loop. */
  isRepeated: boolean;
  /** Whether it is a shell or database client that would wait for more to be typed. */
  isInteractive: boolean;
  /** The file that it was found in. Null if it is in the call itself. */
  file: string | null;
  /** The `order` of the command that ran that file. */
  startedBy: number | null;
  /** What mentions something in it, such as `grep` or `git commit`, if anything does. */
  speaker: string | null;
  /** The forms of it in which a pattern is looked for. They leave out what it only mentions. */
  searched: string[];
}

export interface Redirection {
  operator: string;
  target: string;
}

export interface Code {
  language: "sql" | "other";
  text: string;
  file: string | null;
}

/** A whole piece of shell code: the call's, a file's, or one inside another. */
export interface Script {
  /** Without its mentions, if it was parsed. */
  text: string;
  isParsed: boolean;
  folder: string | null;
  file: string | null;
  startedBy: number | null;
}

export interface LocalFile {
  path: string;
  /** The package script or make target that `text` is. Null if it is the whole file. */
  part: string | null;
  text: string;
  /** Whether it was looked for in the last folder known, after a `cd` that could not be followed. */
  isGuess: boolean;
  startedBy: number;
}

export interface UnreadFile {
  path: string;
  why: "too_large" | "too_deep" | "not_found";
  language: Language;
  startedBy: number;
}

export type Language = "shell" | "powershell" | Code["language"];

/** What flows down a pipe: text, or the content of the files that a path names. */
export type Feed = { text: string } | { path: string };
