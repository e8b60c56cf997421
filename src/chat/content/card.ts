import { capitalize, listNames } from "../../account/phrases.ts";
import { describeTurnout, joinFacts, labelState, listFacts, waitEndsAt } from "../../account/state.ts";
import type { Summary } from "../../account/views/schemas.ts";
import { line, type Message } from "../format/message.ts";
import { formatHeading, formatTime, stateIcon, tallyLine } from "./phrases.ts";

export function stateLine(summary: Summary): string {
  const due = waitEndsAt(summary);
  return `${stateIcon(summary)} ${capitalize(labelState(summary).label)}${due ? `, until ${formatTime(due)}` : ""}`;
}

/** A thread's first message. It holds no long text, so the channel reads as a list of bulletins. */
export function cardMessage(summary: Summary): Message {
  const { pending } = summary;
  return {
    title: formatHeading(summary),
    blocks: [
      line(stateLine(summary)),
      line([describeTurnout(summary), tallyLine(summary)].filter(Boolean).join(" · ")),
      line(pending.length > 0 ? `Waiting for ${listNames(pending)}` : ""),
      line(joinFacts(listFacts(summary))),
    ],
  };
}
