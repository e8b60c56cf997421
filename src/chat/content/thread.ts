import { type Actor, type AnswerKey, type Bulletin, optionsOf } from "../../core/bulletin.ts";
import type { RecordedEvent } from "../../core/events.ts";
import { protocolOf } from "../../core/protocols/index.ts";
import type { StoredAnswer, StoredRevision } from "../../store/load-bulletins.ts";
import { describeEvent } from "../../text/events.ts";
import type { Detail } from "../../views/schemas.ts";
import { type Block, label, line, type Message, quote } from "../message.ts";
import { aboutLine } from "./card.ts";
import { commandsFor } from "./commands.ts";
import { outcomeMessage } from "./outcome.ts";
import { nameOf, stanceOf, whenOf } from "./phrases.ts";

/** The answers stand in full just above, so an outcome in the thread needs only to recall them. */
const OUTCOME_ROOM = 2400;

/** What an event's message needs, read on demand. None of it changes once the event has happened. */
export interface Sources {
  bulletin: Bulletin;
  answer(key: AnswerKey): Promise<Pick<StoredAnswer, "body" | "reservations">>;
  revision(revision: number): Promise<StoredRevision | undefined>;
  /** The bulletin as the event left it. */
  detailThen(): Promise<Detail>;
}

export const optionBlocks = (options: string[]): Block[] =>
  options.length === 0
    ? []
    : [label("Options"), quote(options.map((text, index) => `#${index + 1} ${text}`).join("\n"))];

const due = ({ deadlineMs }: { deadlineMs: number | null }, { expiresAtMs }: Bulletin): Block =>
  line(
    deadlineMs === null ? "" : `Answers are due by ${whenOf(Math.min(deadlineMs, expiresAtMs ?? Infinity))}.`,
  );

/** Null for an event that the thread has no use for. */
export async function eventMessage(
  event: RecordedEvent,
  actor: Actor | null,
  sources: Sources,
): Promise<Message | null> {
  const by = actor ? ` by ${nameOf(actor)}` : "";
  switch (event.type) {
    case "posted": {
      const then = await sources.detailThen();
      return {
        title: `📋 ${nameOf(sources.bulletin.poster)} ${protocolOf(then).asksForAnswers ? "asks" : "announces"}`,
        blocks: [
          quote(then.body),
          ...optionBlocks(then.options),
          line(`${aboutLine(then)} · to ${then.subscribers.join(", ")}`),
        ],
      };
    }
    case "answered": {
      const { body, reservations } = await sources.answer(event.vote);
      const but = reservations ? [label("Reservations"), quote(reservations)] : [];
      return { title: stanceOf(event.vote), blocks: [quote(body), ...but] };
    }
    case "amended": {
      const [before, now] = [
        await sources.revision(event.revision - 1),
        await sources.revision(event.revision),
      ];
      const blocks = [
        line("Earlier answers no longer count."),
        due(event, sources.bulletin),
        ...(now?.note ? [label("Why"), quote(now.note)] : []),
        ...(now && now.topic !== before?.topic
          ? [label("Topic"), quote(now.topic), label("Topic before"), quote(before?.topic ?? "")]
          : []),
        ...(now && now.body !== before?.body ? [label("The text is now"), quote(now.body)] : []),
        ...optionBlocks(optionsOf(sources.bulletin, event.revision)),
      ];
      return { title: `✏️ Amended to revision ${event.revision} by ${nameOf(event.by)}`, blocks };
    }
    case "critique_opened":
      return { title: `🔎 ${describeEvent(event)}`, blocks: [due(event, sources.bulletin)] };
    case "round_reopened":
      return {
        title: `🔁 The ${event.round} round was reopened${by}`,
        blocks: [due(event, sources.bulletin)],
      };
    case "subscribed":
    case "unsubscribed":
      return { title: `👥 The roster was changed${by}`, blocks: [line(describeEvent(event))] };
    case "condition_fulfilled": {
      const approved = (await sources.detailThen()).approved
        ? "No condition is left, so it is approved."
        : "";
      return {
        title: `☑️ ${describeEvent(event)} by ${nameOf(event.by)}`,
        blocks: [quote(event.note), line(approved)],
      };
    }
    case "poster_asked":
    case "escalated":
    case "closed": {
      const then = await sources.detailThen();
      const { title, blocks } = outcomeMessage(then, OUTCOME_ROOM);
      return { title, blocks: [...blocks, ...(event.type === "escalated" ? commandsFor(then) : [])] };
    }
    // The answers themselves show dissent, and the card shows the deadline.
    case "dissent_alerted":
    case "clock_started":
    case "deadline_moved":
      return null;
  }
}
