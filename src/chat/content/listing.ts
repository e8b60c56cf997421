import { giveAccount } from "../../account/account.ts";
import { capitalize, plural } from "../../account/phrases.ts";
import { hasOutcome, joinFacts, labelDecision, titleDecided } from "../../account/state.ts";
import type { Detail, Summary } from "../../account/views/schemas.ts";
import { command, label, line, type Message } from "../format/message.ts";
import { linkBlocks, questionBlocks } from "./alerts.ts";
import { formatHeading, stateIcon, stateLine } from "./card.ts";
import { outcomeMessage, sectionBlocks, settlingCommands } from "./outcome.ts";

/** `next` is the command that gives the following page. */
export const listMessage = (bulletins: Summary[], next: string | null, decided: Summary[] = []): Message => ({
  title: bulletins.length === 0 ? "No bulletins" : plural(bulletins.length, "bulletin"),
  blocks: [
    ...bulletins.flatMap((summary) => [label(formatHeading(summary)), line(stateLine(summary))]),
    ...(next ? [line("More:"), command(next)] : []),
    ...(decided.length > 0 ? [line(`${titleDecided(decided)}:`)] : []),
    ...decided.flatMap((summary) => [
      label(formatHeading(summary)),
      line(`${stateIcon(summary)} ${capitalize(labelDecision(summary))}`),
    ]),
  ],
});

/** All of a bulletin, with what an operator needs for a decision first. */
export function showMessage(detail: Detail, url: string | null): Message {
  const account = giveAccount(detail);
  const { title, blocks } = outcomeMessage(detail, account, Infinity);
  return {
    title: formatHeading(detail),
    blocks: [
      label(title),
      line(joinFacts(account.facts)),
      ...blocks,
      ...questionBlocks(detail, Infinity),
      ...(hasOutcome(detail) ? settlingCommands(detail) : []),
      ...linkBlocks(url),
      ...sectionBlocks(detail.id, Infinity, account.entries.toReversed()),
    ],
  };
}
