import { inline } from "../account/phrases.ts";
import { clip } from "../common/clip.ts";
import type { Hold, Reason } from "./match.ts";
import { spell } from "./shell/command.ts";
import type { Command } from "./shell/reading.ts";
import { moveTo } from "./shell/scope.ts";

const MOST_DESCRIBED = 10;
const MAX_SHOWN_LENGTH = 300;

/** What a no attaches to. */
export interface HeldCommand {
  /** The same however the command is spaced, quoted or wrapped. It may hold a secret, so store only a digest. */
  identity: string;
  folder: string | null;
}

const squeeze = (text: string): string => text.replace(/[\s;]+/g, " ").trim();

function identify({ program, words, text, code, file, folder, elsewhere }: Command): unknown[] {
  const spelled = spell(words).map((word, at) =>
    // `src`, `src/` and `./src` are one folder, and to force its removal is to ask the same again.
    program === "rm" && at > 0 ? (word.startsWith("-") ? "" : (moveTo(folder, word) ?? word)) : squeeze(word),
  );
  const given = code.flatMap((each) => (each.file === file ? squeeze(each.text) : []));
  return [elsewhere, program === "" ? squeeze(text) : spelled.filter(Boolean), given];
}

/** One for each command for which a shell call is held. It is empty for any other tool. */
export function listHeldCommands(holds: readonly Hold[]): HeldCommand[] {
  const reading = holds[0]?.reading;
  if (!reading) return [];
  const held = [...new Set(holds.map(({ command }) => command))].map((command): HeldCommand => {
    if (command) return { identity: JSON.stringify(identify(command)), folder: command.folder };
    // With no one command to blame, the no is for all that the call runs, taken together.
    const all = reading.commands.filter(({ program, startedBy }) => program !== "cd" && startedBy === null);
    const unparsed = reading.scripts.flatMap(({ isParsed, text }) => (isParsed ? [] : squeeze(text)));
    return { identity: JSON.stringify([all.map(identify), unparsed]), folder: all[0]?.folder ?? null };
  });
  return [...new Map(held.map((each) => [`${each.folder}\0${each.identity}`, each])).values()];
}

function describeReason(reason: Reason): string {
  if (reason.kind === "risk") return `has the risk ${reason.risk}`;
  if (reason.kind === "pattern") return `matches the pattern ${inline(reason.pattern)}`;
  if (reason.kind === "every_call") return "is held, as is every call of this tool";
  return reason.path === null
    ? "is too long or too deeply nested to check"
    : `runs ${inline(reason.path)}, which is too large or too many files deep to check`;
}

/** A sentence for each cause. Mask secrets first, since shortening a command could cut one in two. */
export function describeHolds(holds: readonly Hold[]): string[] {
  const lines = holds.slice(0, MOST_DESCRIBED).map(({ command, reason }) => {
    if (!command) return `The call ${describeReason(reason)}.`;
    const { text, file, folder, elsewhere } = command;
    const from = file === null ? "" : `, from ${inline(file)},`;
    const place = elsewhere
      ? `through ${inline(elsewhere)}`
      : `in ${folder ? inline(folder) : "an unknown folder"}`;
    return `${inline(clip(text, MAX_SHOWN_LENGTH))}${from} ${describeReason(reason)}. It runs ${place}.`;
  });
  const more = holds.length - MOST_DESCRIBED;
  return [...new Set(lines), ...(more > 0 ? [`There are ${more} more.`] : [])];
}
