import type { Bill } from "./views/record.ts";
import { formatNumber, plural } from "./phrases.ts";

type Totals = Pick<Bill, "usage" | "unmetered">;

/** To the cent, with more digits for a sum that would round to little or nothing. */
export const formatDollars = (dollars: number): string =>
  dollars.toLocaleString("en-US", {
    style: "currency",
    currency: "USD",
    ...(dollars > 0 && dollars < 0.1 && { maximumSignificantDigits: 2 }),
  });

const atLeast = (total: string, leftOut: number): string => (leftOut > 0 ? `at least ${total}` : total);

export const formatCost = ({ usage, unmetered }: Totals): string | null =>
  usage.cost === null ? null : atLeast(formatDollars(usage.cost), unmetered.cost);

export const formatTokens = ({ tokens, unmetered }: Bill): string | null =>
  tokens === null ? null : atLeast(formatNumber(tokens), unmetered.tokens);

function describeTokens({ usage: { inputTokens, outputTokens }, unmetered }: Totals): string | null {
  if (inputTokens === null || outputTokens === null) return null;
  const both = `${formatNumber(inputTokens)} tokens in and ${formatNumber(outputTokens)} out`;
  return atLeast(both, unmetered.inputTokens + unmetered.outputTokens);
}

function describeCost(totals: Totals): string {
  const cost = formatCost(totals);
  if (cost === null) return "cost unknown";
  const leftOut = totals.unmetered.cost;
  return leftOut > 0 ? `${cost} (the cost of ${plural(leftOut, "wake")} is unknown)` : cost;
}

/** "1,200 tokens in and 80 out, $0.0042". Null if nothing is known. */
export function describeUsage(totals: Totals, tokens = describeTokens(totals)): string | null {
  if (tokens === null && totals.usage.cost === null) return null;
  return [tokens, describeCost(totals)].filter(Boolean).join(", ");
}

/** "3 wakes, 1,200 tokens in and 80 out, $0.0042". */
export function describeBill(bill: Bill): string {
  const { tokens, unmetered } = bill;
  // Some hosts give only the sum of the tokens in and out.
  const sumSaysMore =
    tokens !== null && unmetered.tokens < Math.max(unmetered.inputTokens, unmetered.outputTokens);
  const usage = sumSaysMore ? describeUsage(bill, `${formatTokens(bill)} tokens`) : describeUsage(bill);
  return [plural(bill.wakes, "wake"), usage].filter(Boolean).join(", ");
}
