import type { Account } from "../../account/account.ts";
import { fitSections } from "../../account/budget.ts";
import type { Entry } from "../../account/entries.ts";
import { formatCommand, isApproval, listNextSteps } from "../../account/next-steps.ts";
import { listNames, plural } from "../../account/phrases.ts";
import type { Section } from "../../account/quotes.ts";
import type { Detail } from "../../account/views/schemas.ts";
import { type Block, command, label, line, type Message, quote } from "../format/message.ts";
import { ICONS, stateIcon } from "./card.ts";

/** An operator will paste this, so an option that could end its quotes or add a flag is named by number. */
const optionWord = (option: string, options: string[]): string =>
  /^[\p{L}\p{N}]+([ ./+-][\p{L}\p{N}]+){0,7}$/u.test(option)
    ? `"${option}"`
    : `#${options.indexOf(option) + 1}`;

/** An imported id can hold spaces. */
export const idWord = (id: string): string => (/\s/.test(id) ? `"${id}"` : id);

export const showCommand = (id: string): Block => command(`/bulletin show ${idWord(id)}`);

/** The commands that are an operator's to settle a bulletin as it now stands. */
export function settlingCommands(detail: Detail, steps = listNextSteps(detail)): Block[] {
  const { id, options, escalation } = detail;
  const commands = steps
    .filter(
      ({ act, by }) =>
        (act === "fulfill" && by === "operator") ||
        act === "accept" ||
        act === "rule" ||
        ((act === "retry" || act === "contest") && escalation),
    )
    .map((step): Block => ({
      ...command(`/bulletin ${formatCommand(idWord(id), step, (option) => optionWord(option, options))}`),
      ...(isApproval(step) && { approves: true }),
    }));
  return commands.length === 0 ? [] : [label("To settle it:"), ...commands];
}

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
  if (cut + unquoted.length > 0) blocks.push(line("To read it all:"), showCommand(bulletinId));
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
