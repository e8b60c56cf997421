import type { Attachment, AttachmentLabel } from "./text-key.ts";
import {
  type Actor,
  type AnswerKey,
  type Bulletin,
  type ClaimStatus,
  type Closure,
  type Condition,
  type EscalationReason,
  type Round,
  type Vote,
} from "./bulletin.ts";
import type { Silence } from "./silence.ts";
import type { Grounds } from "./evidence.ts";

export interface QuestionText {
  topic: string;
  body: string;
  note: string | null;
  /** Those that this revision brings. The ones that it keeps are stored already. */
  attachments?: Attachment[] | undefined;
}

export interface AnswerText {
  body: string;
  reservations: string | null;
  /** The model that wrote it, where the host reveals that. */
  model: string | null;
}

/** `text` is stored once, beside the revision or answer, and is left out of history and the outbox. */
export type BulletinEvent =
  | { type: "posted"; bulletin: Bulletin; text: QuestionText }
  /** `replaces` is set if its author had already answered in that round, less cautiously. */
  | { type: "answered"; vote: Vote; replaces?: true; text: AnswerText }
  /** An `align` with reservations was sent back, and not recorded. */
  | { type: "answer_returned"; to: AnswerKey }
  | { type: "critique_opened"; deadlineMs: number }
  /** With `text` where the revision has had its critique round, and the same text is put again as the next. */
  | { type: "contested"; by: Actor; note: string; revision: number; deadlineMs: number; text?: QuestionText }
  | { type: "round_reopened"; round: Round; deadlineMs: number; afresh: boolean }
  | { type: "clock_started"; deadlineMs: number }
  | { type: "deadline_moved"; deadlineMs: number }
  | { type: "dissent_alerted"; round: Round; opposers: string[] }
  | { type: "poster_asked"; deadlineMs: number }
  | { type: "escalated"; reason: EscalationReason; deadlineMs: number; unheard?: Silence[] }
  | { type: "subscribed"; agentIds: string[] }
  | { type: "unsubscribed"; agentIds: string[] }
  | {
      type: "amended";
      revision: number;
      options: string[];
      attachments?: AttachmentLabel[];
      digest: string;
      by: Actor;
      deadlineMs: number | null;
      text: QuestionText;
    }
  | { type: "closed"; closure: Closure; conditions: Condition[]; unheard?: Silence[] }
  | { type: "condition_fulfilled"; conditionId: string; by: Actor; note: string }
  | { type: "claim_changed"; conditionId: string; claimId: string; status: ClaimStatus }
  | { type: "approval_taken_back"; by: Actor; note: string }
  | { type: "evidence_gathered"; grounds: Grounds }
  | { type: "approval_voided" }
  | { type: "approval_used" }
  /** The store removes the texts. */
  | { type: "erased" };

type WithoutText<Event> = Event extends unknown ? Omit<Event, "text" | "bulletin"> : never;

/** An event as history and the outbox hold it. */
export type RecordedEvent = WithoutText<BulletinEvent>;

export function recordOf(event: BulletinEvent): RecordedEvent {
  if (event.type === "posted") return { type: "posted" };
  if (!("text" in event)) return event;
  const { text: _text, ...recorded } = event;
  return recorded;
}
