import { DEFAULT_BOARD } from "../config/settings.ts";
import { type Clock, nextDueMs, type Round } from "../core/bulletin.ts";
import { protocolOf } from "../core/protocols/index.ts";
import { listAttachments, nameAttachment } from "./question.ts";
import { findWait, type Situation } from "../core/situation.ts";
import type { Detail, Summary } from "./views/schemas.ts";
import { inline, listNames } from "./phrases.ts";

// What a summary alone can say, for lists and cards.

/** Each surface gives a tone its own colour or icon. */
export type Tone = "good" | "warn" | "bad" | "active" | "plain";

export interface Fact {
  label: string;
  text: string;
}

export const answerNoun = (round: Round): string => (round === "critique" ? "critique" : "response");

export const answerTool = ({ round }: { round: Round }): "bulletin_respond" | "bulletin_critique" =>
  round === "critique" ? "bulletin_critique" : "bulletin_respond";

export const hasOutcome = ({ waitingOn }: Summary): boolean =>
  waitingOn !== "subscribers" && waitingOn !== "nobody";

const readClock = ({ status, waitingOn, deadline, expiresAt }: Summary): Clock => ({
  waitingOn: status === "closed" ? null : waitingOn,
  deadlineMs: deadline === null ? null : Date.parse(deadline),
  expiresAtMs: expiresAt === null ? null : Date.parse(expiresAt),
});

export function waitEndsAt(summary: Summary): string | null {
  const dueMs = nextDueMs(readClock(summary));
  return dueMs === null ? null : new Date(dueMs).toISOString();
}

/** A view as the rules take it. */
export const readSituation = (detail: Detail): Situation => ({
  ...readClock(detail),
  id: detail.id,
  protocol: detail.protocol,
  rules: protocolOf(detail),
  poster: { kind: detail.posterKind, id: detail.createdBy },
  round: detail.round,
  revision: detail.revision,
  closure: detail.status === "closed" ? { resolution: detail.resolution ?? "unresolved" } : null,
  roster: detail.subscribers,
  silent: detail.silent,
  amendmentsLeft: detail.amendmentsLeft,
  // The rules ask this only where they would otherwise allow an acceptance, and there the two are equal.
  onlyReservations: detail.acceptable,
  isRevocable: detail.openConditions > 0 || (detail.approved === true && detail.heldCall?.usedAt === null),
});

/** Whether it closes as stale at the end of the present wait, if nobody acts. */
export function goesStale(detail: Detail): boolean {
  const otherwise = findWait(readSituation(detail))?.otherwise;
  return otherwise?.type === "close" && otherwise.resolution === "stale";
}

const RESOLUTION_TONES = new Map<string, Tone>([
  ["consensus", "good"],
  ["majority", "good"],
  ["conditional", "warn"],
  ["rejected", "bad"],
  ["stopped", "bad"],
]);

/** For a count of outcomes, where there is no one bulletin to say more of. */
export const labelResolution = (resolution: string): { label: string; tone: Tone } => ({
  label: resolution === "manual" ? "ruled" : resolution,
  tone: RESOLUTION_TONES.get(resolution) ?? "plain",
});

/** The state in two or three words, for a list's column or a badge. */
export function labelState(summary: Summary): { label: string; tone: Tone } {
  const { status, resolution, escalation, waitingOn, round, approved, openConditions } = summary;
  if (escalation) return { label: `escalated: ${escalation.reason}`, tone: "warn" };
  if (waitingOn === "poster" && summary.heldCall) return { label: "stopped: may be contested", tone: "bad" };
  if (waitingOn === "poster") return { label: "waits on poster", tone: "warn" };
  if (waitingOn === "nobody") return { label: "fyi", tone: "plain" };
  if (status === "open") return { label: round, tone: "active" };
  if (summary.takenBack) return { label: "approval taken back", tone: "bad" };
  if (summary.heldCall?.stopped) return { label: "stopped", tone: "bad" };
  if (summary.heldCall?.lapsed) return { label: "approval lapsed", tone: "plain" };
  const ruled = summary.verdict !== null;
  const how = ruled ? "ruled" : (resolution ?? "closed");
  if (openConditions > 0) return { label: `${how}: conditions open`, tone: "warn" };
  if (approved) return { label: `${how}: approved`, tone: "good" };
  if (ruled) return { label: "ruled: rejected", tone: "bad" };
  return { label: how, tone: resolution === "rejected" ? "bad" : "plain" };
}

export const MOST_DECIDED = 20;

export const titleDecided = ({ length }: Summary[]): string =>
  `Decided since yesterday${length < MOST_DECIDED ? "" : ` (the latest ${length})`}`;

/** Whether its resolution does not say if it stands approved, so that its label follows it. */
const needsLabel = ({ verdict, heldCall }: Summary): boolean => Boolean(verdict || heldCall?.lapsed);

/** The state as it follows an id in a sentence. It names the `resolution` or `reason` that programs see. */
export function describeState(summary: Summary): string {
  const { status, resolution, escalation, waitingOn, round } = summary;
  if (summary.heldCall?.stopped) return "was stopped by its reviewers";
  if (needsLabel(summary)) return `closed as ${resolution} (${labelState(summary).label})`;
  if (status === "closed") return `closed as ${resolution ?? "unresolved"}`;
  if (escalation) return `escalated as ${escalation.reason}`;
  if (waitingOn === "poster")
    return `${summary.heldCall ? "was stopped by its reviewers, and " : ""}waits on its poster`;
  return waitingOn === "nobody" ? "is an open notice" : `is in its ${round} round`;
}

/** Only a detail knows who is `silent`, and names them. Empty for a notice, which asks for no answers. */
export function describeTurnout(summary: Summary, silent?: string[], late: string[] = []): string {
  const { subscribers, tally, pending, waitingOn } = summary;
  if (!protocolOf(summary).asksForAnswers) return "";
  const missing = silent ?? (waitingOn === "subscribers" ? pending : null);
  const answered = missing
    ? subscribers.length - missing.length
    : Object.values(tally ?? {}).reduce((sum, count) => sum + count, 0);
  const abstained = tally?.abstain ?? 0;
  const turnout =
    abstained === 0
      ? `${answered} of ${subscribers.length} answered`
      : `${answered - abstained} of ${subscribers.length} voted; ${abstained} abstained`;
  const unheard = silent?.filter((agentId) => !late.includes(agentId)) ?? [];
  return [
    turnout,
    late.length > 0 && `late: ${listNames(late)}`,
    unheard.length > 0 && `silent: ${listNames(unheard)}`,
  ]
    .filter(Boolean)
    .join("; ");
}

/** What has become of a held call's approval. Null if there is none. */
export function labelUse({ heldCall, approved }: Summary): "used" | "not used" | "lapsed" | null {
  if (!heldCall || !approved) return null;
  if (heldCall.usedAt) return "used";
  return heldCall.lapsed ? "lapsed" : "not used";
}

/** How it ends if nobody acts, where `goesStale` says that it closes. */
export const nameStaleEnd = ({ heldCall, standing }: Detail): "stopped" | "stale" =>
  heldCall && standing.length > 0 ? "stopped" : "stale";

/** What kind of bulletin it is. Every surface shows these, so a new field of that sort is added here alone. */
export function listFacts(summary: Summary): Fact[] {
  const { protocol, createdBy, board, urgent, revision, parentId, heldCall } = summary;
  const facts = {
    protocol,
    from: createdBy,
    guard: heldCall?.guards.join(", "),
    approval: labelUse(summary),
    marked: urgent && "urgent",
    board: board !== DEFAULT_BOARD && board,
    revision: revision > 1 && String(revision),
    follows: parentId,
    attached: listAttachments(summary.attachments),
  };
  return Object.entries(facts).flatMap(([label, text]) => (text ? [{ label, text }] : []));
}

export const joinFacts = (facts: Fact[]): string =>
  facts.map(({ label, text }) => `${label} ${text}`).join(" · ");

/** One bulletin in a list that a model reads. */
export const summaryLine = (summary: Summary): string =>
  `- ${summary.id} ${inline(summary.topic)} ${describeState(summary)}` +
  (summary.approved === null || needsLabel(summary)
    ? ""
    : ` (${summary.approved ? "approved" : "not approved"})`) +
  (summary.choice === null ? "" : `, choosing ${inline(summary.choice)}`) +
  (summary.attachments.length === 0
    ? ""
    : `; attached: ${listNames(summary.attachments.map(nameAttachment), 3)}`);
