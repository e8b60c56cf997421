import { plural } from "../../text/quote.ts";
import type { Detail, Summary } from "../../views/schemas.ts";
import { command, label, line, type Message, quote } from "../message.ts";
import { linkBlocks } from "./alerts.ts";
import { aboutLine, cardOf, stateLine } from "./card.ts";
import { commandsFor } from "./commands.ts";
import { otherAnswersOf, outcomeMessage, quotesWithin, standingOf } from "./outcome.ts";
import { headingOf } from "./phrases.ts";
import { optionBlocks } from "./thread.ts";

/** `next` is the command that gives the following page. */
export const listMessage = (bulletins: Summary[], next: string | null): Message => ({
  title: bulletins.length === 0 ? "No bulletins" : plural(bulletins.length, "bulletin"),
  blocks: [
    ...bulletins.flatMap((summary) => [label(headingOf(summary)), line(stateLine(summary))]),
    ...(next ? [line("More:"), command(next)] : []),
  ],
});

/** All of a bulletin, with what an operator needs for a decision first. */
export function showMessage(detail: Detail, url: string | null): Message {
  const inRound = detail.waitingOn === "subscribers" || detail.waitingOn === "nobody";
  const outcome = outcomeMessage(detail, Infinity);
  const state = inRound
    ? [...cardOf(detail).blocks, ...quotesWithin(detail.id, Infinity, [standingOf(detail)])]
    : [label(outcome.title), line(aboutLine(detail)), ...outcome.blocks];
  return {
    title: headingOf(detail),
    blocks: [
      ...state,
      label(detail.revision > 1 ? `The question, revision ${detail.revision}` : "The question"),
      quote(detail.body),
      ...optionBlocks(detail.options),
      ...(inRound ? [] : commandsFor(detail)),
      ...linkBlocks(url),
      ...quotesWithin(detail.id, Infinity, [otherAnswersOf(detail)]),
    ],
  };
}
