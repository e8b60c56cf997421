import { createHash } from "node:crypto";
import type { Step } from "../../account/next-steps.ts";
import { clip } from "../../common/clip.ts";
import type { Detail } from "../../account/views/schemas.ts";
import { type Button, BUTTON_NAMESPACE, oneLine } from "../format/message.ts";
import { listAlertSteps } from "../content/alerts.ts";

/** Slack's limit is 75, and Discord's 80. */
const LABEL_LIMIT = 64;

/** A bulletin as it stood after one change. */
export interface Seen {
  seq: number;
  version: number;
  detail: Detail;
}

export interface Offer extends Button {
  step: Step;
}

function labelStep({ act, verdict, choice, withConditions }: Step, options: string[]): string {
  if (act === "accept") return "Accept the reservations";
  if (act === "retry") return "Retry";
  if (verdict === "reject") return "Reject";
  const conditions = withConditions ? " with conditions" : "";
  // The number comes first, since two long options can be cut to the same words.
  return choice === undefined
    ? `Approve${conditions}`
    : clip(oneLine(`Approve #${options.indexOf(choice) + 1}${conditions}: ${choice}`), LABEL_LIMIT);
}

/**
 * Telegram allows 64 bytes, so the data holds a digest in place of the id and the option. The version is
 * in the digest, so a button matches no step once anything has happened to its bulletin.
 */
function encodeStep({ seq, version, detail }: Seen, { act, verdict, choice, withConditions }: Step): string {
  const bound = JSON.stringify([detail.id, detail.deadline, version, act, verdict, choice, withConditions]);
  return `${BUTTON_NAMESPACE}:${seq}:${createHash("sha256").update(bound).digest("hex").slice(0, 20)}`;
}

/** The bulletin that a button's data names, or null if the data is not ours. */
export function readButtonSeq(data: string): number | null {
  const [, seq] = /^\w+:(\d{1,9}):/.exec(data) ?? [];
  return seq === undefined ? null : Number(seq);
}

/** A button for each next step that needs no text. Ten options make 23 at most, and Discord and Slack take 25. */
export function offerButtons(seen: Seen): Offer[] {
  const { options, escalation } = seen.detail;
  const steps = listAlertSteps(seen.detail).filter(
    ({ act }) => act === "accept" || act === "rule" || (act === "retry" && escalation),
  );
  return steps.map((step) => ({
    step,
    label: labelStep(step, options),
    data: encodeStep(seen, step),
  }));
}
