import { setMaxListeners } from "node:events";
import { isAbsolute, relative, sep } from "node:path";
import { formatNumber, inline } from "../../../account/phrases.ts";
import type { EvidencePart } from "../../../core/evidence.ts";
import { openReadingGit } from "../../../repository/git.ts";
import { findAbove } from "../../shell/local-files.ts";
import type { Command } from "../../shell/reading.ts";

const MOST_VISITED = 150_000;
const MAX_NAME_LENGTH = 120;

/** What was found out about one command. */
export interface Finding {
  parts: EvidencePart[];
  /** These are shown whole or not at all. */
  diffs?: EvidencePart[];
  /** What must be the same when an approval is used, as JSON. */
  covers: unknown;
}

export type Repository = NonNullable<Awaited<ReturnType<typeof openReadingGit>>> & {
  /** Set while only `covers` is wanted, so that git is asked nothing that is only shown. */
  isBrief?: boolean;
};

/** What lasts for one gathering. */
export interface Disk {
  signal: AbortSignal;
  /** How many more files and folders may be visited. */
  visitsLeft: number;
  /** Set once a limit has left out something that the call touches. */
  isCut: boolean;
  /** Null if the folder is in no repository, or there is no git. */
  findRepository(folder: string): Promise<Repository | null>;
}

/** Starting git is most of what gathering costs, and a call's commands ask it the same things. */
function rememberRuns(git: Repository | null): Repository | null {
  if (!git) return null;
  const runs = new Map<string, ReturnType<Repository["run"]>>();
  const run: Repository["run"] = (...given) => {
    const key = JSON.stringify(given);
    const running = runs.get(key) ?? git.run(...given);
    runs.set(key, running);
    return running;
  };
  return { ...git, run };
}

export function createDisk(signal: AbortSignal): Disk {
  // Each running git listens to it.
  setMaxListeners(0, signal);
  const opened = new Map<string, Promise<Repository | null>>();
  async function findRepository(folder: string): Promise<Repository | null> {
    const top = findAbove(folder, ".git");
    if (top === null) return null;
    const repository = opened.get(top) ?? openReadingGit(top, process.env, signal).then(rememberRuns);
    opened.set(top, repository);
    return repository;
  }
  return { signal, visitsLeft: MOST_VISITED, isCut: false, findRepository };
}

/** A name that could pass for a line of ours is put in quotes. */
export const showName = (name: string): string =>
  /^[\p{L}\p{N}_./@+*~-]+$/u.test(name) ? name : inline(name);

export const count = (number: number, noun: string): string =>
  `${formatNumber(number)} ${noun}${number === 1 ? "" : "s"}`;

export const showTime = (ms: number): string =>
  `${new Date(ms).toISOString().slice(0, 16).replace("T", " ")} UTC`;

/** Indented, with a last line for those that are left out. */
export function listSome(lines: string[], most: number, total = lines.length): string[] {
  const more = total - Math.min(most, lines.length);
  return [...lines.slice(0, most), ...(more > 0 ? [`and ${formatNumber(more)} more, not shown`] : [])].map(
    (line) => `  ${line}`,
  );
}

/** A long command is named by its program, since a secret that is cut in two could not be masked. */
export const nameCommand = ({ text, program }: Command): string =>
  text.length <= MAX_NAME_LENGTH && !text.includes("\n")
    ? `\`${text}\``
    : `the long ${showName(program)} command`;

export const touching = (command: Command, lines: string[], gaps: string[] = []): EvidencePart => ({
  kind: "touches",
  source: nameCommand(command).replace(/^`(.*)`$/, "$1"),
  text: lines.join("\n") || null,
  gap: gaps.join(" ") || undefined,
});

export const lacking = (command: Command, gap: string): Finding => ({
  parts: [touching(command, [], [gap])],
  covers: gap,
});

/** As many whole lines of a part as fit. */
export function fitLines(part: EvidencePart, room: number): EvidencePart {
  const { text, gap = "" } = part;
  if (text === null || text.length <= room) return part;
  const kept = text.slice(0, Math.max(0, text.lastIndexOf("\n", room)));
  const cut = `Only the first ${formatNumber(kept.length)} of its ${formatNumber(text.length)} characters are shown.`;
  return { ...part, text: kept || null, gap: `${gap} ${cut}`.trim() };
}

/** Whether the path is that folder, or lies below it. */
export function isWithin(path: string, folder: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}
