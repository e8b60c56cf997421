import { formatCost, formatTokens } from "../../account/bill.ts";
import { formatNumber, paragraphs } from "../../account/phrases.ts";
import { formatSpan } from "../../account/record.ts";
import type { Paint } from "../../common/terminal.ts";
import { POSITIONS } from "../../core/bulletin.ts";
import type { AgentStatistics, OutcomeStatistics, Statistics } from "../../reports/schemas.ts";
import type { Bill } from "../../account/views/record.ts";
import { oneLine } from "./words.ts";

const DAYS_SHOWN = 14;
const UNKNOWN = "–";

const span = (ms: number | null): string => (ms === null ? UNKNOWN : formatSpan(ms));
const amount = (count: number | null): string => (count === null ? UNKNOWN : formatNumber(count));
const share = (part: number, whole: number): string =>
  whole === 0 ? UNKNOWN : `${Math.round((100 * part) / whole)}% (${part}/${whole})`;
const counts = (byName: Record<string, number>): string =>
  Object.entries(byName)
    .toSorted(([, a], [, b]) => b - a)
    .map(([name, count]) => `${formatNumber(count)} ${name}`)
    .join(", ");

function table(header: string[], rows: string[][], paint: Paint): string | false {
  const widths = header.map((title, at) =>
    Math.max(title.length, ...rows.map((row) => row[at]?.length ?? 0)),
  );
  const line = (cells: string[]): string =>
    cells
      .map((cell, at) => oneLine(cell).padEnd(widths[at] ?? 0))
      .join("  ")
      .trimEnd();
  return rows.length > 0 && [paint("bold", line(header)), ...rows.map(line)].join("\n");
}

const outcomeRow = (name: string, each: OutcomeStatistics): string[] => [
  name,
  amount(each.posted),
  share(each.escalated, each.posted),
  span(each.timeToClose.medianMs),
  span(each.timeToClose.p90Ms),
  counts(each.resolutions),
];

const BILL_COLUMNS = ["Wakes", "Tokens", "Cost"];
const billCells = (bill: Bill): string[] => [
  amount(bill.wakes),
  formatTokens(bill) ?? UNKNOWN,
  formatCost(bill) ?? UNKNOWN,
];

const agentRow = (agent: AgentStatistics): string[] => [
  agent.agentId,
  share(agent.answered, agent.asked),
  span(agent.delay.medianMs),
  ...POSITIONS.map(
    (position) =>
      amount(agent.positions[position]) +
      (position === "align" && agent.choseOption > 0 ? ` (${amount(agent.choseOption)} chose)` : ""),
  ),
  share(agent.movedToMajority, agent.inMinority),
  ...billCells(agent),
];

export function renderStatistics(result: Statistics & { message: string }, paint: Paint): string {
  const { message, total, protocols, days, agents } = result;
  if (total.posted === 0) return message;
  const outcomes = [...protocols.map((each) => outcomeRow(each.protocol, each)), outcomeRow("all", total)];
  const bills = [...days.slice(-DAYS_SHOWN), { day: "all", ...total }];
  return paragraphs(
    message,
    `Ended with no human: ${share(total.endedWithNoHuman, total.endedWithNoHuman + total.neededHuman)}. Changed by an objection: ${amount(total.changedByObjection)}.`,
    table(["Protocol", "Posted", "Escalated", "Median to close", "90% within", "Outcomes"], outcomes, paint),
    total.escalated > 0 && `Escalations: ${counts(total.escalationReasons)}.`,
    table(
      ["Day (UTC)", "Posted", ...BILL_COLUMNS],
      bills.map((each) => [each.day, amount(each.posted), ...billCells(each)]),
      paint,
    ),
    days.length > DAYS_SHOWN &&
      paint("dim", `These are the latest ${DAYS_SHOWN} days; --json has all ${days.length}.`),
    table(
      ["Agent", "Answered", "Median delay", ...POSITIONS, "Moved to majority", ...BILL_COLUMNS],
      agents.map(agentRow),
      paint,
    ),
  );
}
