import type { AttachmentLabel } from "./text-key.ts";
import type { Policy } from "./policy.ts";
import type { CommandKey } from "./question.ts";
import type { Silence } from "./silence.ts";
import type { Grounds } from "./evidence.ts";

export const POSITIONS = ["align", "partial", "oppose", "abstain"] as const;
export const RESOLUTIONS = [
  "consensus",
  "majority",
  "conditional",
  "advised",
  "rejected",
  "manual",
  "withdrawn",
  "stale",
] as const;

export type Position = (typeof POSITIONS)[number];
export type Resolution = (typeof RESOLUTIONS)[number];
export type Round = "discussion" | "critique";
export type WaitingOn = "subscribers" | "poster" | "operator" | "nobody";
export type EscalationReason =
  | "absent"
  | "abstained"
  | "opposed"
  | "split"
  | "too_many_partials"
  | "reservations_unanswered"
  | "rejected_before"
  | "objected_before"
  | "too_many_rounds"
  | "not_shown"
  | "keeps_changing"
  | "unresolved";

export interface Actor {
  kind: "agent" | "operator";
  id: string;
}

export interface Subscriber {
  agentId: string;
  /** One who joined for the critique round never owed a response. */
  joinedIn: Round;
  /** False once unsubscribed. */
  active: boolean;
}

/** One agent's place in a round. It holds several answers if a more cautious one replaced the first. */
export interface AnswerKey {
  agentId: string;
  round: Round;
  revision: number;
}

/** What the rules need of an answer: everything but its text. */
export interface Vote extends AnswerKey {
  position: Position | null;
  choice: string | null;
  late: boolean;
  sealed: boolean;
  /** Tells a repeated answer from a different one without loading either. */
  digest: string;
  atMs: number;
}

export const CLAIM_STATUSES = ["asked", "escalated", "refused", "dropped"] as const;
export type ClaimStatus = (typeof CLAIM_STATUSES)[number];

/** What a bulletin holds if it asks the raiser of one of its parent's conditions whether that is met. */
export interface Claim {
  conditionId: string;
  note: string;
  /** How many earlier claims on the condition were refused. */
  refusals: number;
  onHeldCall: boolean;
}

export interface Condition {
  id: string;
  /** The answer whose reservations are the condition's text, or the operator who set it in a ruling. */
  source: AnswerKey | { operator: string; text: string };
  fulfilled: { by: Actor; note: string; atMs: number } | null;
  /** The latest claim that it is met, and how many have been refused. Missing until one is made. */
  claim?: { id: string; status: ClaimStatus; refusals: number } | undefined;
}

export interface Closure {
  resolution: Resolution;
  choice: string | null;
  /** Who accepted, withdrew or ruled. Null when the rules closed it. */
  by: Actor | null;
  /** A ruling's reason or a withdrawal's note. */
  note: string | null;
  verdict: "approve" | "reject" | null;
}

export interface Revision {
  options: string[];
  /** Missing if there are none. */
  attachments?: AttachmentLabel[];
  digest: string;
  by: Actor;
}

/** What the poster or an operator put to the subscribers in contesting a review. */
export interface Note {
  by: Actor;
  text: string;
  /** The revision whose critique round it opened. */
  revision: number;
  atMs: number;
}

/** The tool call that a guard holds until this review approves it. Only a guard can set it. */
export interface HeldCall {
  /** Its exact key, which is equal for the same tool, arguments and folder. It is never shown. */
  key: string;
  /** Its loose keys. Missing on a call that an earlier release held. */
  commands?: CommandKey[];
  /** The other boards that must approve the same call. */
  otherBoards?: string[];
  guards: string[];
  tool: string;
  cwd: string | null;
  validForMs: number;
  usedAtMs: number | null;
  /** Set if its approval can no longer be used, though no objection on this bulletin says so. */
  voided?: true | undefined;
  /** Of its latest evidence. Missing on a call that an earlier release held, which has none. */
  grounds?: Grounds | undefined;
  /** How many approvals in a row it has lost, because what it runs or touches had changed. */
  changes?: number | undefined;
}

/** An objection or a reservation that stands from another asking of the same question. Its text stays there. */
export interface Carried extends AnswerKey {
  bulletinId: string;
  /** It was given on another board, one with members, so it is not for this board's readers. */
  isPrivate: boolean;
  /** How many answers this bulletin had by then. Only a later one takes its place. */
  answered: number;
}

export interface Bulletin {
  id: string;
  board: string;
  /** Its name. `protocolOf` gives its rules. */
  protocol: string;
  poster: Actor;
  urgent: boolean;
  parentId: string | null;
  /** The parent is on another board, one with members, so its id is not for this board's readers. */
  parentHidden: boolean;
  /** How many ancestors it has. */
  depth: number;
  closedNotify: string | null;
  createdAtMs: number;
  /** With the post's own round timeout in `roundTimeoutMs`. */
  policy: Policy;
  expiresAtMs: number | null;
  topic: string;
  /** Oldest first, and never empty. */
  revisions: Revision[];
  subscribers: Subscriber[];
  required: string[];
  votes: Vote[];
  round: Round;
  /** The revision on which the discussion round ended, once it has. */
  discussedRevision: number | null;
  /** Whether answers still count. It stays true through an `absent` escalation. */
  roundOpen: boolean;
  dissentAlerted: boolean;
  /** Null once closed. */
  waitingOn: WaitingOn | null;
  /** When the present wait ends. Null on `fyi`, once closed, and on an imported bulletin until an act. */
  deadlineMs: number | null;
  escalation: { reason: EscalationReason; atMs: number } | null;
  closure: (Closure & { atMs: number }) | null;
  conditions: Condition[];
  /** Oldest first. Missing until there is one. */
  notes?: Note[] | undefined;
  /** Why each was silent when the wait on the subscribers ended. */
  unheard?: Silence[] | undefined;
  /** The round's deadline before queued wakes moved it. */
  firstDeadlineMs?: number | undefined;
  heldCall?: HeldCall | undefined;
  claim?: Claim | undefined;
  /** An operator's rejection after it had closed in favour. The closure stays as it was. */
  takenBack?: { by: Actor; note: string; atMs: number } | undefined;
  /** When an operator removed its texts. Their keys cannot be worked out again from what is left. */
  erasedAtMs?: number | undefined;
  /** As it stood when the present stage began. It is for readers, since the rules look it up afresh. */
  carried?: Carried[] | undefined;
  /** Where an `align` with reservations has been sent back to its author. Missing until one is. */
  returned?: AnswerKey[] | undefined;
}

export const revisionOf = (bulletin: Bulletin): number => bulletin.revisions.length;

export const optionsOf = (bulletin: Bulletin, revision = revisionOf(bulletin)): string[] =>
  bulletin.revisions[revision - 1]?.options ?? [];

export const listAttached = (bulletin: Bulletin, revision = revisionOf(bulletin)): AttachmentLabel[] =>
  bulletin.revisions[revision - 1]?.attachments ?? [];

export const rosterOf = (bulletin: Bulletin): string[] =>
  bulletin.subscribers.filter(({ active }) => active).map(({ agentId }) => agentId);

export const sameActor = (a: Actor, b: Actor): boolean => a.kind === b.kind && a.id === b.id;

export const keyOf = ({ agentId, round, revision }: AnswerKey): string => `${revision}/${round}/${agentId}`;

/** Identifies one answer on a bulletin, since a replacement always takes another position. */
export const answerKeyOf = (answer: AnswerKey & { position: string | null }): string =>
  `${keyOf(answer)}/${answer.position}`;

/** An answer can be replaced only by one that is higher on this scale. */
export const cautionOf = ({ position }: { position?: string | null | undefined }): number =>
  position === "oppose" ? 2 : Number(position === "partial");

/** Whether what is written on it may quote a held call's evidence. */
export const isConfidential = ({ heldCall, claim }: Pick<Bulletin, "heldCall" | "claim">): boolean =>
  heldCall?.grounds !== undefined || claim?.onHeldCall === true;

export const MAX_AGENT_AMENDMENTS = 3;

/** How many more the poster may make. Null for an operator, who has no limit. */
export function countAmendmentsLeft({ poster, revisions }: Bulletin): number | null {
  if (poster.kind === "operator") return null;
  const made = revisions.slice(1).filter(({ by }) => by.kind === "agent").length;
  return Math.max(0, MAX_AGENT_AMENDMENTS - made);
}

/** The revision in which the present text was first put. A later one only puts it to the critics again. */
export const textRevision = ({ revisions }: Bulletin): number =>
  revisions.findLastIndex(({ digest }, at) => digest !== revisions[at - 1]?.digest) + 1;

export type Clock = Pick<Bulletin, "waitingOn" | "deadlineMs" | "expiresAtMs">;

/** When the present wait really ends: a bulletin's own timeout can come before its deadline. */
export function nextDueMs({ waitingOn, deadlineMs, expiresAtMs }: Clock): number | null {
  const due = [deadlineMs, expiresAtMs].filter((ms) => ms !== null);
  return waitingOn === null || due.length === 0 ? null : Math.min(...due);
}

export const APPROVING: Resolution[] = ["consensus", "majority", "conditional"];

/** Whether it closed in favour, even if conditions still hold the approval back, and no operator has taken that back. */
export function closedInFavour({ closure, takenBack }: Bulletin): boolean {
  if (!closure || takenBack) return false;
  return closure.verdict === "approve" || APPROVING.includes(closure.resolution);
}

export function approvalOf(bulletin: Bulletin): boolean | null {
  if (!bulletin.closure || bulletin.closure.resolution === "advised") return null;
  return closedInFavour(bulletin) && bulletin.conditions.every(({ fulfilled }) => fulfilled);
}

/** An operator's latest ruling on it. To take back an approval is to reject. */
export function rulingOf({
  closure,
  takenBack,
}: Bulletin): Omit<Closure & { atMs: number }, "resolution" | "choice"> | null {
  if (takenBack) return { ...takenBack, verdict: "reject" };
  return closure?.verdict ? closure : null;
}

/** Those that hold an approval back. One that was taken back has none. */
export const countOpenConditions = ({ conditions, takenBack }: Bulletin): number =>
  takenBack ? 0 : conditions.filter(({ fulfilled }) => !fulfilled).length;

export const isPendingClaim = <Some extends { status: ClaimStatus }>(
  claim: Some | undefined,
): claim is Some => claim?.status === "asked" || claim?.status === "escalated";
