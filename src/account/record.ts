import { POSITIONS } from "../core/bulletin.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../core/policy.ts";
import { describeBill } from "./bill.ts";
import { inline } from "./phrases.ts";
import { describeStance } from "./quotes.ts";
import type { Fact } from "./state.ts";
import type { DecisionRecord, RoundTally } from "./views/record.ts";
import type { Detail } from "./views/schemas.ts";

const UNITS = [
  [DAY_MS, "d"],
  [HOUR_MS, "h"],
  [MINUTE_MS, "m"],
  [1000, "s"],
] as const;

/** The two largest units: "2h 5m". */
export function formatSpan(ms: number): string {
  const parts = UNITS.map(([unitMs, unit], at) => {
    const rest = ms % (UNITS[at - 1]?.[0] ?? Infinity);
    return rest >= unitMs && `${Math.floor(rest / unitMs)}${unit}`;
  });
  const first = parts.findIndex(Boolean);
  return first < 0
    ? "0s"
    : parts
        .slice(first, first + 2)
        .filter(Boolean)
        .join(" ");
}

/** One unit, rounded: "28m". */
export function roundSpan(ms: number): string {
  const [unitMs, unit] = UNITS.find(([length]) => ms >= 2 * length) ?? [1000, "s"];
  return `${Math.round(ms / unitMs)}${unit}`;
}

export function describeTally(tally: RoundTally): string {
  const positions = POSITIONS.filter((position) => tally[position] > 0).map(
    (each) => `${tally[each]} ${each}`,
  );
  const choices = tally.choices.map(
    ({ option, count, partial }) =>
      `${count - partial} for ${inline(option)}${partial > 0 ? ` (and ${partial} partial)` : ""}`,
  );
  return [positions.join(", ") || "no positions", choices.join(", ")].filter(Boolean).join("; ");
}

export const describeMoves = ({ changedPosition }: DecisionRecord): string =>
  changedPosition
    .map(({ agentId, from, to }) => `${agentId}, ${describeStance(from)} → ${describeStance(to)}`)
    .join("; ");

export const describeModels = ({ models }: DecisionRecord): string =>
  models.map(({ model, agents }) => `${model} (${agents.join(", ")})`).join("; ");

/** A label and a line of plain text for each thing that the record knows. */
export function listRecordFacts({ record, usage, unmetered }: Detail & { record: DecisionRecord }): Fact[] {
  const { firstTally, finalTally, durationMs, wakes, tokens } = record;
  const facts: [string, string | null][] = [
    [record.sealed ? "Sealed tally" : "First tally", firstTally && describeTally(firstTally)],
    [durationMs === null ? "Tally so far" : "Final tally", finalTally && describeTally(finalTally)],
    ["Changed position", describeMoves(record)],
    ["Time taken", durationMs === null ? null : formatSpan(durationMs)],
    ["Spent", describeBill({ wakes, tokens, usage, unmetered })],
    ["Models", describeModels(record)],
  ];
  return facts.flatMap(([label, text]) => (text ? [{ label, text }] : []));
}
