import { dirname, join } from "node:path";
import { findAbove } from "./local-files.ts";
import type { Command, Feed } from "./reading.ts";
import { moveTo } from "./scope.ts";
import { isUnknown, readOptions } from "./words.ts";

/** Stands for output that cannot be known. */
export const UNKNOWN: Feed = { text: "" };

/** Stands for the name that `mktemp` will choose. */
export const FRESH_FOLDER = "/tmp/tmp.XXXXXXXXXX";

/** Whatever a filter is given may come out of it again, along with more. */
export const passOn = (feeds: Feed[]): Feed[] => (feeds.at(-1) === UNKNOWN ? feeds : [...feeds, UNKNOWN]);

export function feedFile({ folder }: Pick<Command, "folder">, name: string): Feed {
  const path = moveTo(folder, name);
  return path === null ? UNKNOWN : { path };
}

const unescape = (text: string): string => text.replaceAll("\\n", "\n").replaceAll("\\t", "\t");

/** What the few programs print that scripts use to find their folders, or to write a statement. */
function findText({ program, words, folder }: Command): string | null {
  const args = words.slice(1);
  if (program === "echo") return `${unescape(args.filter((word) => !/^-[neE]+$/.test(word)).join(" "))}\n`;
  if (program === "printf") {
    const [format = "", ...values] = args;
    let used = 0;
    return [unescape(format).replace(/%[sbd]/g, () => values[used++] ?? ""), ...values.slice(used)].join(
      "\n",
    );
  }
  if (program === "mktemp") return FRESH_FOLDER;
  if (program === "pwd") return folder;
  if (program === "git" && folder !== null && args.includes("--show-toplevel"))
    return findAbove(folder, ".git");
  const last = args.at(-1) ?? "$";
  if (isUnknown(last)) return null;
  if (program === "dirname") return dirname(last);
  if (program === "realpath" || program === "readlink") return moveTo(folder, last);
  return program === "which" || program === "command" ? join("/usr/bin", last) : null;
}

/** Null if that depends on its input. */
export function findPrinted(command: Command): Feed[] | null {
  const { program, words } = command;
  if (program === "" || program === "cd") return [];
  if (program === "cat" || program === "get-content") {
    const names = readOptions(words.slice(1)).operands.filter((name) => name !== "-");
    return names.length === 0 ? null : names.map((name) => feedFile(command, name));
  }
  const text = findText(command);
  return text === null ? null : [{ text }];
}

/** All of the output, if all of it is known. */
export function joinFeeds(feeds: readonly Feed[]): string | null {
  const texts = feeds.map((feed) => (feed !== UNKNOWN && "text" in feed ? feed.text : null));
  return texts.includes(null) ? null : texts.join("");
}
