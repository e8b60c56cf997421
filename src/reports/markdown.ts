import { approvalLine } from "../text/outcome.ts";
import { fence, paragraphs } from "../text/quote.ts";
import { bylineOf, meaningOf, stateOf, turnoutOf, wordsOf } from "../text/wording.ts";
import type { AnswerView, ConditionView, Detail } from "../views/schemas.ts";
import { recordFacts } from "./record-text.ts";
import type { DecisionRecord } from "./schemas.ts";

export type Recorded = Detail & { record: DecisionRecord };

/** Anyone's words inside one of our lines. Whole texts are fenced instead, and so stay word for word. */
const plain = (text: string): string => text.replace(/\s+/g, " ").replace(/[\\`*_[\]<>&~|#$]/g, "\\$&");

const section = (title: string, parts: string[]): string | false =>
  parts.length > 0 && paragraphs(`## ${title}`, ...parts);

function facts(bulletin: Recorded): string {
  const { id, protocol, board, createdBy, createdAt, closedAt, parentId } = bulletin;
  const lines: [string, string | null][] = [
    [
      "Outcome",
      [`${id} ${stateOf(bulletin)}.`, meaningOf(bulletin), approvalLine(bulletin)].filter(Boolean).join(" "),
    ],
    ["Turnout", turnoutOf(bulletin)],
    ["Posted", `${createdAt} by ${createdBy}, as ${protocol} on ${board}`],
    ["Put to", bulletin.subscribers.join(", ")],
    ["Follows", parentId],
    ["Closed", closedAt],
    ["Still sealed", bulletin.sealedCount > 0 ? `${bulletin.sealedCount} of the answers` : null],
    ...recordFacts(bulletin.record),
  ];
  return lines.flatMap(([label, text]) => (text ? `- **${label}:** ${plain(text)}` : [])).join("\n");
}

function condition({ id, raisedBy, status, text, note, fulfilledBy, fulfilledAt }: ConditionView): string {
  return paragraphs(
    `### ${plain(`${id}, raised by ${raisedBy}: ${status}`)}`,
    fence(text),
    note !== null && `Fulfilled ${plain(`by ${fulfilledBy} at ${fulfilledAt}`)}:\n\n${fence(note)}`,
  );
}

function revision(each: DecisionRecord["revisions"][number], amended: boolean): string {
  return paragraphs(
    amended &&
      `### ${plain(`Revision ${each.revision}: ${each.topic}`)}\n\nBy ${plain(each.by)} at ${each.at}.`,
    fence(each.body),
    each.options.map((option) => `- Option: ${plain(option)}`).join("\n"),
    each.note !== null && `Why it changed:\n\n${fence(each.note)}`,
  );
}

/** A decision record that holds no relative time, so exporting it again changes nothing. */
export function toMarkdown(bulletin: Recorded): string {
  const { closedBy, record } = bulletin;
  const answer = (each: AnswerView): string =>
    paragraphs(
      `### ${plain(bylineOf(each, bulletin.revision))}`,
      each.model !== null && `Model: ${plain(each.model)}`,
      fence(wordsOf(each)),
    );
  const closing = closedBy?.verdict ? `Ruling: ${closedBy.verdict}` : "Closing note";
  return `${paragraphs(
    `# ${plain(bulletin.topic)}`,
    facts(bulletin),
    section("Standing objections and reservations", bulletin.standing.map(answer)),
    section("Conditions", bulletin.conditions.map(condition)),
    closedBy?.note && section(closing, [`By ${plain(closedBy.name)}:`, fence(closedBy.note)]),
    section(
      "Question",
      record.revisions.toReversed().map((each) => revision(each, bulletin.revision > 1)),
    ),
    section("Responses", bulletin.responses.map(answer)),
    section("Critiques", bulletin.critiques.map(answer)),
  )}\n`;
}
