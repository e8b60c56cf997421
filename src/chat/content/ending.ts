import { nameActor } from "../../account/quotes.ts";
import type { RecordedEvent } from "../../core/events.ts";
import type { Change } from "../../store/history.ts";

function describeEvent(event: RecordedEvent, { actor }: Change): string | null {
  const by = actor ? ` by ${nameActor(actor)}` : "";
  switch (event.type) {
    case "closed": {
      const { by: closer, verdict, resolution } = event.closure;
      if (!closer) return `Closed as ${resolution}`;
      const approved = event.conditions.length > 0 ? "Approved with conditions" : "Approved";
      const done = resolution === "withdrawn" ? "Withdrawn" : verdict === "reject" ? "Rejected" : approved;
      return `${done} by ${nameActor(closer)}`;
    }
    case "amended":
      return `Amended to revision ${event.revision}${by}`;
    case "contested":
      return `Put to the subscribers again${by}`;
    case "round_reopened":
      return event.afresh ? `Retried${by}` : "Its round was reopened";
    case "critique_opened":
      return "Its critique round has opened";
    case "escalated":
      return `It has escalated as ${event.reason}`;
    case "poster_asked":
      return "It has gone to its poster";
    default:
      return null;
  }
}

/** What in `changes` ended a wait for a decision, and who did it. A closure counts before anything else. */
export function describeEnding(changes: Change[]): string | null {
  const all = changes.flatMap((change) => change.events.map((event) => ({ event, change })));
  const closings = all.filter(({ event }) => event.type === "closed");
  return [...closings, ...all].map(({ event, change }) => describeEvent(event, change)).find(Boolean) ?? null;
}
