import type { RecordedEvent } from "../core/events.ts";
import { answerNoun, stanceText } from "./wording.ts";

/** One line of a timeline. It gives sealed positions away, so it is for operators. */
export function describeEvent(event: RecordedEvent): string {
  switch (event.type) {
    case "posted":
      return "Posted";
    case "answered": {
      const { agentId, round, late } = event.vote;
      return `${agentId} gave a ${late ? "late " : ""}${answerNoun(round)}: ${stanceText(event.vote)}`;
    }
    case "critique_opened":
      return "The critique round opened";
    case "round_reopened":
      return `The ${event.round} round reopened`;
    case "clock_started":
      return "The round's deadline began to run";
    case "deadline_moved":
      return "The deadline was put back, since wakes had waited in the queue";
    case "dissent_alerted":
      return `Dissent from ${event.opposers.join(", ")}`;
    case "poster_asked":
      return "Reservations were put to the poster";
    case "escalated":
      return `Escalated as ${event.reason}`;
    case "subscribed":
      return `Subscribed ${event.agentIds.join(", ")}`;
    case "unsubscribed":
      return `Unsubscribed ${event.agentIds.join(", ")}`;
    case "amended":
      return `Amended to revision ${event.revision}`;
    case "closed":
      return `Closed as ${event.closure.resolution}${event.closure.verdict ? `: ${event.closure.verdict}` : ""}`;
    case "condition_fulfilled":
      return `Condition ${event.conditionId} was fulfilled`;
  }
}
