import type { Account } from "../../account/account.ts";
import { fitSections } from "../../account/budget.ts";
import type { Entry } from "../../account/entries.ts";
import { listNames, plural } from "../../account/phrases.ts";
import type { Section } from "../../account/quotes.ts";
import type { Detail } from "../../account/views/schemas.ts";
import { type Block, label, line, type Message, quote } from "../format/message.ts";
import { showCommand } from "./commands.ts";
import { ICONS, stateIcon } from "./phrases.ts";

export const quoteBlocks = ({ heading, text, reservations }: Entry["quotes"][number]): Block[] => [
  ...(heading ? [label(heading)] : []),
  quote(text),
  ...(reservations ? [label("Reservations"), quote(reservations)] : []),
];

/** Sections within `room` characters of quoted text. What is left out is said, with the way to read it. */
export function sectionBlocks(bulletinId: string, room: number, sections: Section[]): Block[] {
  const fitted = fitSections(sections, room);
  const unquoted = fitted.flatMap((section) => section.unquoted);
  const cut = fitted.flatMap(({ quotes }) => quotes).filter((each) => each.cut > 0).length;
  const blocks = fitted.flatMap(({ title, quotes }) => [
    ...(title ? [line(`${title}:`)] : []),
    ...quotes.flatMap((each) =>
      quoteBlocks(title ? { ...each, heading: `${ICONS[each.tone]} ${each.heading}` } : each),
    ),
  ]);
  if (unquoted.length > 0) blocks.push(line(`Not quoted here: ${listNames(unquoted, 20)}.`));
  if (cut > 0) blocks.push(line(`${plural(cut, "text")} above ${cut === 1 ? "is" : "are"} cut short.`));
  if (cut + unquoted.length > 0)
    blocks.push(line("The thread has every answer in full. Or ask:"), showCommand(bulletinId));
  return blocks;
}

/** `more` comes last in the claim on `room`: the advice, where the reader has not just seen it. */
export function outcomeMessage(
  detail: Detail,
  account: Account,
  room: number,
  more: Section[] = [],
): Message {
  const remarks = account.remarks.map(line);
  const quotes = sectionBlocks(detail.id, room, [...account.outcome, ...more]);
  // The reasons for silence can fill a message, and must not push an objection out of the first one.
  const objectionsFirst = detail.standing.length > 0 && detail.unheard.length > 0;
  return {
    title: `${stateIcon(detail)} ${account.headline}`,
    blocks: [
      line(account.explanation),
      ...(objectionsFirst ? [...quotes, ...remarks] : [...remarks, ...quotes]),
    ],
  };
}
