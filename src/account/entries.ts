import {
  type Actor,
  type Bulletin,
  isConfidential,
  listAttached,
  optionsOf,
  type Vote,
} from "../core/bulletin.ts";
import type { AnswerText, QuestionText, RecordedEvent } from "../core/events.ts";
import { protocolOf } from "../core/protocols/index.ts";
import { compareAttachments, drawQuestion } from "./question.ts";
import { capitalize } from "./phrases.ts";
import { byline, describeStance, nameActor, positionTone, type Quote } from "./quotes.ts";
import { answerNoun, joinFacts, labelResolution, listFacts, type Tone } from "./state.ts";
import type { Detail, Summary } from "./views/schemas.ts";
import { CLAIM_STATES } from "./claims.ts";

interface EventWords {
  /** One line of a timeline. It gives sealed positions away, so it is for operators. */
  line: string;
  /** For an event that can end a wait for a decision: what an alert then says, with who did it. */
  ending?: string;
}

const REPLACES = ", in place of its earlier answer";

const sayBy = (actor: Actor | null): string => (actor ? ` by ${nameActor(actor)}` : "");

/** What a bulletin's state adds to the event that closed it. */
type Ended = Pick<Summary, "heldCall">;

function describeClosure(
  { closure, conditions }: Extract<RecordedEvent, { type: "closed" }>,
  ended: Ended,
): EventWords {
  const { resolution, verdict, by } = closure;
  if (ended.heldCall?.stopped && !by) return { line: "Closed as stopped", ending: "Closed as stopped" };
  const approved = conditions.length > 0 ? "approved with conditions" : "approved";
  const ruled = verdict === "reject" ? "rejected" : approved;
  return {
    line: verdict ? `Closed by a ruling: ${ruled}` : `Closed as ${labelResolution(resolution).label}`,
    ending: by
      ? capitalize(resolution === "withdrawn" ? resolution : ruled) + sayBy(by)
      : `Closed as ${resolution}`,
  };
}

export function describeEvent(
  event: RecordedEvent,
  actor: Actor | null = null,
  ended: Ended = {},
): EventWords {
  const by = sayBy(actor);
  switch (event.type) {
    case "posted":
      return { line: "Posted" };
    case "answered": {
      const { agentId, round, late } = event.vote;
      return {
        line: `${agentId} gave a ${late ? "late " : ""}${answerNoun(round)}: ${describeStance(event.vote)}${event.replaces ? REPLACES : ""}`,
      };
    }
    case "answer_returned":
      return { line: `${event.to.agentId} aligned with reservations, and was asked to choose` };
    case "critique_opened":
      return { line: "The critique round opened", ending: "Its critique round has opened" };
    case "contested":
      return { line: "Contested", ending: `Put to the subscribers again${by}` };
    case "round_reopened":
      return {
        line: `The ${event.round} round reopened`,
        ending: event.afresh ? `Retried${by}` : "Its round was reopened",
      };
    case "clock_started":
      return { line: "The round's deadline began to run" };
    case "deadline_moved":
      return { line: "The deadline was put back, since wakes had waited in the queue" };
    case "dissent_alerted":
      return { line: `Dissent from ${event.opposers.join(", ")}` };
    case "poster_asked":
      return { line: "It went back to the poster", ending: "It has gone to its poster" };
    case "escalated":
      return { line: `Escalated as ${event.reason}`, ending: `It has escalated as ${event.reason}` };
    case "subscribed":
      return { line: `Subscribed ${event.agentIds.join(", ")}` };
    case "unsubscribed":
      return { line: `Unsubscribed ${event.agentIds.join(", ")}` };
    case "amended": {
      const line = `Amended to revision ${event.revision}`;
      return { line, ending: line + by };
    }
    case "closed":
      return describeClosure(event, ended);
    case "condition_fulfilled":
      return { line: `Condition ${event.conditionId} was fulfilled` };
    case "erased":
      return { line: "Its texts were erased" };
    case "claim_changed":
      return {
        line: `The claim ${event.claimId}, on condition ${event.conditionId}, ${CLAIM_STATES[event.status]}`,
      };
    case "approval_taken_back":
      return { line: "The approval was taken back" };
    case "evidence_gathered":
      return { line: "The evidence was gathered afresh" };
    case "approval_voided":
      return { line: "The unused approval was voided" };
    case "approval_used":
      return { line: "The approval was used" };
  }
}

/** What in `changes` ended a wait for a decision, and who did it. A closure counts before anything else. */
export function describeEnding(
  changes: { events: RecordedEvent[]; actor: Actor | null }[],
  ended: Ended,
): string | null {
  const all = changes.flatMap(({ events, actor }) => events.map((event) => ({ event, actor })));
  const closings = all.filter(({ event }) => event.type === "closed");
  return (
    [...closings, ...all]
      .map(({ event, actor }) => describeEvent(event, actor, ended).ending)
      .find(Boolean) ?? null
  );
}

export function eventTone(type: string): Tone {
  if (type === "escalated" || type === "dissent_alerted" || type === "approval_taken_back") return "warn";
  return type === "posted" || type === "amended" || type === "closed" ? "active" : "plain";
}

/** One event in a bulletin's thread. A quote with no heading is the entry's own text. */
export interface Entry {
  title: string;
  tone: Tone;
  remarks: string[];
  quotes: Pick<Quote, "heading" | "text" | "reservations">[];
  /** When the answers that it asks for are due. */
  dueMs?: number | undefined;
}

/** The texts that history leaves out, read on demand. None of them changes once the event has happened. */
export interface Sources {
  bulletin: Bulletin;
  answer(vote: Vote): Promise<Pick<AnswerText, "body" | "reservations">>;
  revision(revision: number): Promise<QuestionText | undefined>;
  /** The bulletin as the event left it. */
  detailThen(): Promise<Detail>;
}

export const quoteOptions = (options: string[]): Entry["quotes"] =>
  options.length === 0
    ? []
    : [{ heading: "Options", text: options.map((text, index) => `#${index + 1} ${text}`).join("\n") }];

async function quoteAmendment(revision: number, sources: Sources): Promise<Entry["quotes"]> {
  const [before, now] = [await sources.revision(revision - 1), await sources.revision(revision)];
  const retitled = now?.topic !== before?.topic;
  const texts = {
    Why: now?.note,
    Topic: retitled && now?.topic,
    "Topic before": retitled && before?.topic,
    "The text is now": now?.body !== before?.body && now?.body,
    Attachments: compareAttachments(
      listAttached(sources.bulletin, revision - 1),
      listAttached(sources.bulletin, revision),
    ).join("\n"),
  };
  return [
    ...Object.entries(texts).flatMap(([heading, text]) => (text ? [{ heading, text }] : [])),
    ...quoteOptions(optionsOf(sources.bulletin, revision)),
  ];
}

/** Null for an event that needs no entry of its own: an outcome is told by the account of that moment. */
export async function writeEntry(
  event: RecordedEvent,
  actor: Actor | null,
  sources: Sources,
): Promise<Entry | null> {
  const { poster, expiresAtMs } = sources.bulletin;
  const deadlineMs = "deadlineMs" in event ? event.deadlineMs : null;
  const by = sayBy(actor);
  const { line } = describeEvent(event);
  // Anyone in the channel reads a thread.
  const quoteWords = (text: string, reservations?: string | null): Entry["quotes"] =>
    isConfidential(sources.bulletin)
      ? []
      : [{ heading: "", text, ...(reservations !== undefined && { reservations }) }];
  const entry: Entry = {
    title: line + by,
    tone: "active",
    remarks: [],
    quotes: [],
    dueMs: deadlineMs === null ? undefined : Math.min(deadlineMs, expiresAtMs ?? Infinity),
  };
  switch (event.type) {
    case "posted": {
      const then = await sources.detailThen();
      return {
        ...entry,
        title: `${nameActor(poster)} ${protocolOf(then).asksForAnswers ? "asks" : "announces"}`,
        quotes: drawQuestion(then, {
          text: (text, heading = "") => [{ heading, text }],
          options: quoteOptions,
          // The facts below name the attachments.
          attachments: () => [],
        }).flat(),
        remarks: [`${joinFacts(listFacts(then))} · to ${then.subscribers.join(", ")}`],
      };
    }
    case "answered": {
      const { vote } = event;
      const { body: text, reservations } = await sources.answer(vote);
      return {
        ...entry,
        title: byline(vote, vote.revision) + (event.replaces ? REPLACES : ""),
        tone: positionTone(vote.position),
        quotes: quoteWords(text, reservations),
      };
    }
    case "amended":
      return {
        ...entry,
        quotes: await quoteAmendment(event.revision, sources),
        remarks: ["Earlier answers no longer count."],
      };
    case "critique_opened":
      return { ...entry, title: line };
    case "contested":
      return {
        ...entry,
        quotes: quoteWords(event.note),
        remarks: ["The critique round opened."],
      };
    case "claim_changed":
    case "approval_voided":
      return { ...entry, title: line };
    case "approval_taken_back":
      return { ...entry, tone: "bad", quotes: [{ heading: "", text: event.note }] };
    case "round_reopened":
    case "approval_used":
    case "erased":
      return entry;
    case "subscribed":
    case "unsubscribed":
      return { ...entry, title: `The roster was changed${by}`, remarks: [line] };
    case "condition_fulfilled": {
      const remarks = (await sources.detailThen()).approved
        ? ["No condition is left, so it is approved."]
        : [];
      return { ...entry, tone: "good", quotes: quoteWords(event.note), remarks };
    }
    default:
      return null;
  }
}
