import type { Actor, Round } from "../../core/bulletin.ts";
import type { AlertReason, TellReason } from "../../core/effects.ts";
import type { RecordedEvent } from "../../core/events.ts";
import type { DeliveryKind } from "../tables.ts";

/** A row holds no text. The text is read at sending time, as the recipient may then see it. */
export interface Payloads {
  wake: { round: Round; revision: number };
  /** `followsIn` is the conversation of a recipient that is not the poster, but made a variant of its held call. */
  tell: { reason: TellReason; event: RecordedEvent; followsIn?: string };
  thread: { events: RecordedEvent[]; actor: Actor | null };
  alert:
    | { reason: AlertReason; event: RecordedEvent; actor: Actor | null }
    | { reason: "wake_cap"; maxWakesPerDay: number }
    | { reason: "wake_cap"; maxCostPerDay: number }
    | { reason: "digest"; channel: string }
    /** Brings the bulletin's earlier alerts up to date. */
    | { reason: "edit" };
  notify: { target: string };
}

export type DeliveryContent<Kind extends DeliveryKind = DeliveryKind> = {
  [Each in Kind]: { kind: Each; payload: Payloads[Each] };
}[Kind];

export type Delivery<Kind extends DeliveryKind = DeliveryKind> = DeliveryContent<Kind> & {
  id: number;
  key: string;
  lane: string;
  recipient: string | null;
  bulletinSeq: number | null;
  /** Counting the present one. */
  attempts: number;
  createdAtMs: number;
  dueAtMs: number;
  /** How long it has waited for a slot, over all its attempts. */
  queuedMs: number;
  /** The worker that holds its lease. */
  owner: string;
  lastError: string | null;
  progress: unknown;
  /** The column that could not be parsed. Such a delivery must reach no courier. */
  damaged?: "payload" | "progress";
};
