import { lstatSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { listNames } from "../../../account/phrases.ts";
import { DAY_MS, MINUTE_MS } from "../../../core/policy.ts";
import { matchesWhole } from "../../patterns.ts";
import { expandBraces, findReal, listDeleted } from "../../shell/deletions.ts";
import { expandStars } from "../../shell/local-files.ts";
import type { Command, Reading } from "../../shell/reading.ts";
import { moveTo } from "../../shell/scope.ts";
import { isUnknown, readOptions } from "../../shell/words.ts";
import { type Disk, type Finding, listSome, showName, touching } from "./findings.ts";
import { MOST_TARGETS, survey, type Target } from "./survey.ts";

/** A path as it was typed, and which of the things under it are deleted. */
type Typed = Omit<Target, "path"> & { name: string; folder: string | null; doubt?: string };

/** `?` and `[…]` are read as `*`, which can only match more. */
const widen = (pattern: string): string => pattern.replace(/\?|\[[^\]/]{1,100}\]/g, "*");

type Picks = NonNullable<Target["picks"]>;

const depthOf = (path: string, root: string): number => path.slice(root.length).split(sep).length - 1;

/** One of find's tests, or null if it is not one that is applied here. */
function readFindTest(name: string, value: string, isNegated: boolean): Picks | null {
  const look = (path: string) => lstatSync(path, { throwIfNoEntry: false });
  if (isUnknown(value)) return null;
  if (name === "-name" || name === "-iname") {
    // A pattern that matches too much would, once negated, hide a file.
    if (isNegated && (widen(value) !== value || value.includes("\\"))) return null;
    const fold = (text: string): string => (name === "-iname" ? text.toLowerCase() : text);
    return (path) => matchesWhole(fold(widen(value)), fold(basename(path)));
  }
  if (name === "-type" && /^[fdl]$/.test(value)) {
    const is = value === "f" ? "isFile" : value === "d" ? "isDirectory" : "isSymbolicLink";
    return (path) => look(path)?.[is]() ?? false;
  }
  if (!/^[+-]?\d+$/.test(value)) return null;
  const number = Math.abs(Number(value));
  if (name === "-maxdepth") return (path, root) => depthOf(path, root) <= number;
  if (name === "-mindepth") return (path, root) => depthOf(path, root) >= number;
  if (!/^-m(?:time|min)$/.test(name) || !/^[+-]/.test(value)) return null;
  // Find drops the fraction of a day, so `-mtime +1` means two days or more.
  const isOlder = value.startsWith("+");
  const ageMs = name === "-mmin" ? number * MINUTE_MS : (number + Number(isOlder)) * DAY_MS;
  const edgeMs = Date.now() - ageMs;
  return (path) => (look(path)?.mtimeMs ?? 0) <= edgeMs === isOlder;
}

function listFindTargets({ words, folder }: Command): Typed[] {
  const args = words.slice(1).filter((word) => !/^-[HLP]$/.test(word));
  const end = args.findIndex((word) => /^[-(!]/.test(word));
  const roots = end === 0 ? ["."] : args.slice(0, end < 0 ? undefined : end);
  const action = args.findIndex((word) => /^-(?:delete|exec|execdir|print0?)$/.test(word));
  const given = end < 0 ? [] : args.slice(end, action < 0 ? undefined : action);
  const isPlain = !words.some((word) => /^(?:-o|-or|,|\(|-L|-follow|-daystart)$/.test(word));
  const tests: Picks[] = [];
  const unapplied: string[] = [];
  for (const [at, word] of given.entries()) {
    if (!/^-[a-z]/.test(word) || /^-(?:not|a|and|depth)$/.test(word)) continue;
    const isNegated = /^(?:!|-not)$/.test(given[at - 1] ?? "");
    const test = isPlain ? readFindTest(word, given[at + 1] ?? "", isNegated) : null;
    if (test) tests.push((path, root) => test(path, root) !== isNegated);
    else unapplied.push(word);
  }
  // Unlike `rm -r`, `-delete` leaves a folder that still holds something.
  if (tests.length > 0 && args[action] === "-delete")
    tests.push((path) => !lstatSync(path, { throwIfNoEntry: false })?.isDirectory());
  const picks: Picks = (path, root) => {
    try {
      return tests.every((test) => test(path, root));
    } catch {
      // What cannot be looked at may be deleted.
      return true;
    }
  };
  return roots.map((name) => ({
    name,
    folder,
    ...(tests.length > 0 && { picks, isDeep: true }),
    ...(unapplied.length > 0 && {
      doubt: `Find's ${listNames(unapplied)} was not applied, so it may delete less than is listed.`,
    }),
  }));
}

function listSyncTargets({ words, folder }: Command, name: string): Typed[] {
  const { operands } = readOptions(words.slice(1));
  const [source = ""] = operands;
  const from =
    operands.length === 2 && source.endsWith("/") && !source.includes(":") ? moveTo(folder, source) : null;
  const doubt =
    from === null
      ? "Only what its source lacks is deleted, which may be less than is listed."
      : "What its source has too is not listed, and may be overwritten.";
  return [{ name: `${name}/`, folder, doubt, ...(from !== null && { sparedBy: from }) }];
}

/** What a command deletes, or null if it is no deletion. */
export function listTargets(command: Command, { commands }: Reading): Typed[] | null {
  const { program, words, folder, order, text, isBulk } = command;
  const named = listDeleted(command);
  if (named.length === 0 && !/^(?:rm|unlink)$/.test(program)) return null;
  if (program === "find") return listFindTargets(command);
  if (program === "rsync") return listSyncTargets(command, named[0] ?? "$_");
  // `find -exec rm` is shown as its `find`, and `xargs rm` comes straight after one.
  const before = commands[order - 1];
  if (before?.program === "find" && (isBulk || before.text === text)) return listFindTargets(before);
  const names =
    /^(?:rm|unlink)$/.test(program) && !named.includes("$_") ? readOptions(words.slice(1)).operands : named;
  return names.flatMap(expandBraces).map((name) => ({ name, folder }));
}

function locate({
  name,
  folder,
  doubt: _doubt,
  ...choice
}: Typed): { typed: string; target: Target }[] | null {
  const full = moveTo(folder, widen(name));
  if (full === null) return null;
  const last = basename(full);
  // A slash after a link makes the command go through it.
  const isEntered = /\/\.?$/.test(name) || choice.picks !== undefined;
  if (last.includes("*") && !isEntered && !choice.sparedBy) {
    const picks = (path: string): boolean =>
      basename(path).startsWith(".") === last.startsWith(".") && matchesWhole(last, basename(path));
    return expandStars(dirname(full)).map((typed) => ({ typed, target: { path: findReal(typed), picks } }));
  }
  return expandStars(full).map((typed) => ({
    typed,
    target: {
      ...choice,
      path: isEntered ? findReal(typed) : join(findReal(dirname(typed)), basename(typed)),
    },
  }));
}

export async function describeDeletion(disk: Disk, command: Command, typed: Typed[]): Promise<Finding> {
  const located = typed.slice(0, MOST_TARGETS).map(locate);
  const all = located.flatMap((each) => each ?? []);
  const found = all.slice(0, MOST_TARGETS);
  const unknown = typed
    .filter((_, at) => located[at] === null)
    .map(({ name }) => (name.startsWith("$_") ? "what it is given as it runs" : showName(name)));
  const led = found.flatMap(({ typed: path, target }) =>
    path === target.path ? [] : `${showName(path)} leads through a link to ${showName(target.path)}`,
  );
  const {
    lines = [],
    gaps = [],
    covers = null,
  } = found.length > 0
    ? await survey(
        disk,
        found.map(({ target }) => target),
      )
    : {};
  const isCut = Math.max(typed.length, all.length) >= MOST_TARGETS;
  disk.isCut ||= isCut;
  const doubts = [
    ...(unknown.length > 0
      ? [`It deletes ${listNames(unknown)}, whose place cannot be known without running the call.`]
      : []),
    ...(isCut ? [`Only its first ${MOST_TARGETS} paths were looked into.`] : []),
    ...new Set(typed.flatMap(({ doubt }) => doubt ?? [])),
  ];
  const links = led.length > 0 ? ["The deletion happens where these links lead:", ...listSome(led, 10)] : [];
  const said = [...links, ...lines];
  if (said.length + doubts.length === 0) said.push("Nothing matches its paths.");
  return { parts: [touching(command, said, [...doubts, ...gaps])], covers: [led, covers] };
}
