import { giveAccount } from "../../account/account.ts";
import { plural } from "../../account/phrases.ts";
import { hasOutcome, joinFacts } from "../../account/state.ts";
import type { Detail, Morning, Summary } from "../../account/views/schemas.ts";
import { command, label, line, type Message } from "../format/message.ts";
import { linkBlocks, morningBlocks, questionBlocks } from "./alerts.ts";
import { formatHeading, stateLine } from "./card.ts";
import { outcomeMessage, sectionBlocks, settlingCommands } from "./outcome.ts";

/** `next` is the command that gives the following page. */
export const listMessage = (bulletins: Summary[], next: string | null, morning?: Morning): Message => ({
  title: bulletins.length === 0 ? "No bulletins" : plural(bulletins.length, "bulletin"),
  blocks: [
    ...(morning ? morningBlocks(morning) : []),
    ...(morning && bulletins.length > 0 ? [label("Open")] : []),
    ...bulletins.flatMap((summary) => [label(formatHeading(summary)), line(stateLine(summary))]),
    ...(next ? [line("More:"), command(next)] : []),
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
