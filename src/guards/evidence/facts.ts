import type { EvidencePart } from "../../core/evidence.ts";
import { digestOf } from "../../core/text-key.ts";
import type { Hold, ToolCall } from "../match.ts";
import { readGit } from "../shell/git.ts";
import type { Command, Reading } from "../shell/reading.ts";
import { listRisks } from "../shell/risks.ts";
import { describeDeletion, listTargets } from "./disk/deletions.ts";
import { describeDestination } from "./disk/destinations.ts";
import { findChanger, findFalsified } from "./disk/earlier-commands.ts";
import { createDisk, type Disk, type Finding, fitLines, lacking, nameCommand } from "./disk/findings.ts";
import { describeGit } from "./disk/git-commands.ts";
import { describeRuns } from "./disk/scripts.ts";
import type { Facts } from "./sources.ts";

const MOST_COMMANDS = 40;
/** For all that a call touches. Scripts have room of their own. */
const TOUCHES_ROOM = 18_000;

/** The held commands, and then the call's other risky ones, which an approval lets through as well. */
function listExamined(holds: readonly Hold[], { commands }: Reading, cwd: string | null): Command[] {
  const isAllHeld = holds.some(({ command }) => command === null);
  const others = commands.filter(
    (command) =>
      listRisks(command, [cwd ?? ""]).length > 0 ||
      (isAllHeld &&
        (command.program === "rm" || (command.program === "git" && readGit(command.words).verb === "push"))),
  );
  return [...new Set([...holds.flatMap(({ command }) => command ?? []), ...others])];
}

async function describeTouches(disk: Disk, command: Command, reading: Reading): Promise<Finding> {
  if (command.elsewhere !== null)
    return lacking(
      command,
      `It runs through ${command.elsewhere}, so what is there cannot be seen from here.`,
    );
  if (command.program === "git") return describeGit(disk, command, !visitsFiles(command));
  const targets = listTargets(command, reading);
  return targets ? describeDeletion(disk, command, targets) : describeDestination(disk, command, reading);
}

const visitsFiles = ({ program, words }: Command): boolean =>
  program !== "git" || /^(?:clean|worktree)$/.test(readGit(words).verb);

function noteChanger(finding: Finding, by: Command | undefined): Finding {
  const [first, ...rest] = finding.parts;
  if (!first || !by) return finding;
  const gap = `${first.gap ?? ""} This is how things stand before ${nameCommand(by)} runs.`.trim();
  return { ...finding, parts: [{ ...first, gap }, ...rest] };
}

/** Every command's own facts get room before any diff does. */
function fitParts(findings: Finding[]): EvidencePart[] {
  const whole = findings.flatMap((finding) => finding.parts);
  // The longest parts share what the shorter ones leave.
  let share = TOUCHES_ROOM / 2;
  let room = TOUCHES_ROOM;
  for (const [at, length] of whole
    .map(({ text }) => text?.length ?? 0)
    .toSorted((a, b) => a - b)
    .entries()) {
    if (length * (whole.length - at) > room) share = Math.min(share, Math.floor(room / (whole.length - at)));
    room -= Math.min(length, share);
  }
  const parts = whole.map((part) => fitLines(part, share));
  let left = TOUCHES_ROOM - parts.reduce((sum, { text }) => sum + (text?.length ?? 0), 0);
  const diffs = findings
    .flatMap((finding) => finding.diffs ?? [])
    .map((diff) => {
      const length = diff.text?.length ?? 0;
      if (length > left) return { ...diff, text: null, gap: "It is too long to show." };
      left -= length;
      return diff;
    });
  return [...parts, ...diffs];
}

/**
 * What a held call runs and touches. Its work is bounded by counts and not by time, so that `covers` is repeatable.
 * `onCovered` is told that first, since the use of an approval needs no more, and the rest takes longer.
 */
export async function gatherFacts(
  call: ToolCall,
  holds: readonly Hold[],
  signal: AbortSignal,
  onCovered?: (covers: string) => void,
): Promise<Facts> {
  const reading = holds[0]?.reading;
  const none = { parts: [], covers: digestOf(null), tooLong: [], falsified: null };
  if (!reading) return none;
  if (call.elsewhere) {
    const gap = `The call runs in ${call.elsewhere}, so the files that it runs and touches cannot be seen from here.`;
    return { ...none, parts: [{ kind: "touches", source: "the disk", text: null, gap }] };
  }
  const disk = createDisk(signal);
  const all = listExamined(holds, reading, call.cwd);
  const examined = all.slice(0, MOST_COMMANDS);
  let turn: Promise<unknown> = Promise.resolve();
  const examine = async (command: Command): Promise<Finding> => {
    const describe = () => describeTouches(disk, command, reading);
    const describing = visitsFiles(command) ? turn.then(describe) : describe();
    // Deletions take turns, since they share one count of the files that may be visited.
    if (visitsFiles(command)) turn = describing;
    return describing;
  };
  const [runs, brief] = await Promise.all([describeRuns(disk, reading), Promise.all(examined.map(examine))]);
  const covers = digestOf(
    runs.covers,
    brief.map((finding) => finding.covers),
  );
  onCovered?.(covers);
  const findings = await Promise.all(
    examined.map(async (command, at) => {
      const isWhole = command.elsewhere !== null || visitsFiles(command);
      const finding = (isWhole && brief[at]) || (await describeGit(disk, command, false));
      return noteChanger(finding, findChanger(command, reading));
    }),
  );
  const parts = [...runs.parts, ...fitParts(findings)];
  if (all.length > examined.length) {
    disk.isCut = true;
    const gap = `Only the first ${examined.length} of its ${all.length} risky commands were looked into.`;
    parts.push({ kind: "touches", source: "the call's other commands", text: null, gap });
  }
  return {
    parts: [...new Map(parts.map((part) => [JSON.stringify(part), part])).values()],
    covers,
    tooLong: [...runs.tooLong, ...(disk.isCut ? ["what it touches"] : [])],
    falsified: findFalsified(examined, reading),
  };
}
