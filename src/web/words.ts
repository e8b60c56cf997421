import type { Tone } from "../account/state.ts";
import type { DeliveryView } from "../board/operations/results.ts";
import { POSITIONS } from "../core/bulletin.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../core/policy.ts";

export const toneOfResolution = (resolution: string): Tone => {
  if (resolution === "consensus" || resolution === "majority") return "good";
  if (resolution === "conditional") return "warn";
  if (resolution === "advised" || resolution === "manual") return "active";
  return resolution === "rejected" ? "bad" : "plain";
};

/** An imported answer can hold any word. */
export const knownPosition = (position: string | null) => POSITIONS.find((each) => each === position);

const UNITS = [
  [DAY_MS, "d"],
  [HOUR_MS, "h"],
  [MINUTE_MS, "min"],
] as const;

export function spanOf(ms: number | null): string {
  if (ms === null) return "–";
  const [unitMs, unit] = UNITS.find(([length]) => ms >= 1.5 * length) ?? [1000, "s"];
  return `${Math.round(ms / unitMs)}\u00a0${unit}`;
}

export const percentOf = (rate: number | null): string =>
  rate === null ? "–" : `${Math.round(rate * 100)}%`;

export function describeDelivery({ kind, recipient }: DeliveryView): string {
  if (kind === "wake") return `Wake for ${recipient}`;
  if (kind === "tell") return `Outcome for ${recipient}`;
  return { thread: "Chat thread message", alert: "Alert for operators", notify: "Closing notice" }[kind];
}
