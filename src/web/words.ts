import type { DeliveryView } from "../board/results.ts";
import { POSITIONS } from "../core/bulletin.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../core/policy.ts";
import type { Detail, Summary } from "../views/schemas.ts";

export type Tone = "good" | "warn" | "bad" | "active" | "plain";

export const sentence = (word: string): string =>
  word.charAt(0).toUpperCase() + word.slice(1).replaceAll("_", " ");

export const toneOfResolution = (resolution: string): Tone => {
  if (resolution === "consensus" || resolution === "majority") return "good";
  if (resolution === "conditional") return "warn";
  if (resolution === "advised" || resolution === "manual") return "active";
  return resolution === "rejected" ? "bad" : "plain";
};

export function stateOf(bulletin: Summary): { label: string; tone: Tone } {
  const { status, waitingOn, round, resolution, approved, openConditions } = bulletin;
  if (status === "open") {
    if (waitingOn === "operator") return { label: "Needs a ruling", tone: "warn" };
    if (waitingOn === "poster") return { label: "With its poster", tone: "active" };
    return waitingOn === "nobody"
      ? { label: "Notice", tone: "plain" }
      : { label: sentence(round), tone: "active" };
  }
  if (openConditions > 0) return { label: "Conditions open", tone: "warn" };
  if (resolution === "conditional") return { label: "Conditions met", tone: "good" };
  if (resolution === "manual")
    return approved ? { label: "Ruled: approved", tone: "good" } : { label: "Ruled: rejected", tone: "bad" };
  const tone = resolution === "advised" ? "plain" : toneOfResolution(resolution ?? "");
  return { label: sentence(resolution ?? "closed"), tone };
}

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

export const namesOf = (names: string[], most = 4): string =>
  names.length > most
    ? `${names.slice(0, most).join(", ")} and ${names.length - most} more`
    : names.join(", ");

export const turnoutOf = ({ subscribers, silent }: Detail): string =>
  `${subscribers.length - silent.length} of ${subscribers.length} answered` +
  (silent.length > 0 ? `; silent: ${namesOf(silent)}` : "");

export function describeDelivery({ kind, recipient }: DeliveryView): string {
  if (kind === "wake") return `Wake for ${recipient}`;
  if (kind === "tell") return `Outcome for ${recipient}`;
  return { thread: "Chat thread message", alert: "Alert for operators", notify: "Closing notice" }[kind];
}
