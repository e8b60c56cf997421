import { capitalize } from "../account/phrases.ts";
import { roundSpan } from "../account/record.ts";
import type { DeliveryView } from "../board/operations/results.ts";
import { POSITIONS } from "../core/bulletin.ts";

/** An imported answer can hold any word. */
export const knownPosition = (position: string | null) => POSITIONS.find((each) => each === position);

export const labelProtocol = (name: string): string => (name === "fyi" ? "FYI" : capitalize(name));

/** In days. Insights counts over these, and the board lists what it counted. */
export const PERIODS = [7, 30, 90];

export const spanOf = (ms: number | null): string => (ms === null ? "–" : roundSpan(ms));

export const percentOf = (rate: number | null): string =>
  rate === null ? "–" : `${Math.round(rate * 100)}%`;

export function describeDelivery({ kind, recipient }: DeliveryView): string {
  if (kind === "wake") return `Wake for ${recipient}`;
  if (kind === "tell") return `Outcome for ${recipient}`;
  return { thread: "Chat thread message", alert: "Alert for operators", notify: "Closing notice" }[kind];
}
