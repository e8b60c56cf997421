import { digestOf } from "../core/text-key.ts";
import { giveAccount, STANDING } from "./account.ts";
import { inline, paragraphs } from "./phrases.ts";
import type { Quote, Section } from "./quotes.ts";
import { findTextRevision, isRestated } from "./review.ts";
import {
  drawQuestion,
  listAttachments,
  nameAttachment,
  type Question,
  withoutAttachments,
} from "./question.ts";
import type { DecisionRecord } from "./views/record.ts";
import type { Detail } from "./views/schemas.ts";
import { fence, QUOTE_WARNING } from "./fence.ts";
import { countTokens, shorten, takeTokens } from "./budget.ts";

/** Every part opens with the state and the dissenters, and ends with the way to the next. */
const STATE_ROOM = 1000;
const DISSENT_ROOM = 1000;
/** Codex can print a part twice, as text and as structured content, and cuts the two at 40,000 bytes. */
const PART_ROOM = 12_000;
/** Below this a text is repeated, since a pointer to it would be no shorter. */
const WORTH_A_POINTER = 200;
const LEAST_PIECE = 1000;

type Quotation = Pick<Quote, "heading" | "text">;

export type WholeBulletin = Detail & { outcome: string | null; record: DecisionRecord };

/** Reservations come before their answer's reasons, which can run into the next part. */
const unfold = (sections: Section[]): Quotation[] =>
  sections.flatMap(({ title, quotes }) =>
    quotes.flatMap(({ heading, text, reservations }) => [
      { heading: `${title}, ${heading}, reservations`, text: reservations ?? "" },
      { heading: `${title}, ${heading}`, text },
    ]),
  );

/** The options come before the texts, which can run into the next part. */
function quoteQuestion(label: string, question: Question & { topic: string }): Quotation[] {
  const first = [{ heading: `${label}, topic`, text: question.topic }];
  const rest = drawQuestion<Quotation[]>(question, {
    text: (text, heading = "body") => [{ heading: `${label}, ${heading}`, text }],
    options(options) {
      first.push({ heading: `${label}, options`, text: options.map(inline).join("\n") });
      return [];
    },
    evidence: (_lead, exhibits) =>
      exhibits.map(({ heading, text, remark }) => ({
        heading: text !== null && remark ? `${heading}. ${remark}` : heading,
        text: text ?? remark ?? "",
      })),
    attachments: (attachments) => [
      { heading: `${label}, attachments`, text: listAttachments(attachments) },
      ...attachments.map((each) => ({
        heading: `Attachment ${nameAttachment(each)}`,
        text: each.text ?? "",
      })),
    ],
  });
  return [...first, ...rest.flat()];
}

/** What the account and the question have said already. */
const SAID = new Set([
  "topic",
  "body",
  "options",
  "attachments",
  "evidence",
  "responses",
  "critiques",
  "standing",
  "conditions",
  "notes",
  "amendments",
  "closedBy",
  "outcome",
  "revisions",
]);

/** Everything that the bulletin holds, objections first. */
function quoteAll(bulletin: WholeBulletin): Quotation[] {
  const { outcome, entries } = giveAccount(bulletin);
  return [
    ...unfold(outcome),
    ...quoteQuestion("The question", bulletin),
    ...unfold(entries.toReversed()),
    ...bulletin.record.revisions
      .filter(({ revision }) => !isRestated(bulletin, revision))
      .toReversed()
      .flatMap((each) => [
        { heading: `Why revision ${each.revision} was made`, text: each.note ?? "" },
        ...(each.revision === findTextRevision(bulletin)
          ? []
          : quoteQuestion(`Revision ${each.revision}`, withoutAttachments(each))),
      ]),
    {
      heading: "Its other fields, as JSON",
      text: JSON.stringify(bulletin, (key, value: unknown) => (SAID.has(key) ? undefined : value)),
    },
  ].filter(({ text }) => text !== "");
}

/** As much of `text` as fits in `room` with its fence, which a long run of backticks makes as long as itself. */
function takePiece(text: string, room: number): string {
  const piece = takeTokens(text, room - 50);
  return countTokens(fence(piece)) <= room ? piece : takeTokens(text, (room - 50) / 3);
}

function splitIntoParts(quotations: Quotation[]): string[] {
  const parts: string[] = [];
  const said = new Map<string, string>();
  let part = "";
  let left = PART_ROOM;
  function add(block: string): void {
    part = paragraphs(part, block);
    left -= countTokens(block) + 2;
  }
  function makeRoom(tokens: number): void {
    if (left >= tokens) return;
    parts.push(part);
    [part, left] = ["", PART_ROOM];
  }

  for (const quotation of quotations) {
    const { text } = quotation;
    const heading = shorten(quotation.heading, 2000);
    const earlier = said.get(text);
    if (earlier !== undefined) {
      const pointer = `${heading}\n(The same words as under: ${earlier}.)`;
      makeRoom(countTokens(pointer));
      add(pointer);
      continue;
    }
    if (text.length > WORTH_A_POINTER) said.set(text, heading);
    for (let at = 0; at < text.length;) {
      const title = at === 0 ? heading : `${heading}, continued`;
      makeRoom(countTokens(title) + LEAST_PIECE);
      const piece = takePiece(text.slice(at), left - countTokens(title) - 1);
      add(`${title}\n${fence(piece)}`);
      at += piece.length;
    }
  }
  return [...parts, part];
}

/** A cursor names what has been read, so that a change to that is caught and nothing is skipped. */
const cursorAfter = (read: string[]): string => `part${read.length + 1}-${digestOf(read).slice(0, 8)}`;

/** One part of a bulletin that is too long for one result: the first, or the one that `cursor` names. */
export function writeBulletinPart(
  message: string,
  bulletin: WholeBulletin,
  cursor: string | undefined,
): string {
  const { id, revision, standing } = bulletin;
  const parts = splitIntoParts(quoteAll(bulletin));
  const asked = Number(/^part(\d+)-/.exec(cursor ?? "")?.[1] ?? 1) - 1;
  const carriesOn = asked < parts.length && cursor === cursorAfter(parts.slice(0, asked));
  const at = carriesOn ? asked : 0;
  const dissent = standing.map(({ agentId, position }) => `${agentId} (${position})`).join(", ");
  const attachments = bulletin.attachments.some(({ text }) => text !== undefined) || undefined;
  const next = JSON.stringify({ bulletinId: id, attachments, cursor: cursorAfter(parts.slice(0, at + 1)) });
  return paragraphs(
    shorten(`Revision ${revision}. ${giveAccount(bulletin).explanation} ${message}`, STATE_ROOM),
    dissent && shorten(`${STANDING}: ${dissent}.`, DISSENT_ROOM),
    cursor !== undefined && !carriesOn && "That cursor no longer fits the bulletin, so this starts again.",
    `This is part ${at + 1} of ${parts.length}. ${QUOTE_WARNING}`,
    parts[at],
    at + 1 < parts.length && `The rest is left out. To read on, call bulletin_list with ${next}.`,
  );
}
