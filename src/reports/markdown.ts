import { giveAccount } from "../account/account.ts";
import { capitalize, paragraphs } from "../account/phrases.ts";
import { type Quote, type Section, wholeText } from "../account/quotes.ts";
import { listRecordFacts } from "../account/record.ts";
import { isRestated } from "../account/review.ts";
import { fence } from "../account/fence.ts";
import { drawQuestion, nameAttachment } from "../account/question.ts";
import type { DecisionRecord } from "../account/views/record.ts";
import type { Detail } from "../account/views/schemas.ts";

export type Recorded = Detail & { record: DecisionRecord };

/** Anyone's words inside one of our lines. Whole texts are fenced instead, and so stay word for word. */
const plain = (text: string): string => text.replace(/\s+/g, " ").replace(/[\\`*_[\]<>&~|#$]/g, "\\$&");

const writeQuote = (quote: Quote): string =>
  paragraphs(
    `### ${plain(quote.heading)}`,
    quote.answer?.model && `Model: ${plain(quote.answer.model)}`,
    quote.condition?.fulfilledAt && `Fulfilled at ${quote.condition.fulfilledAt}.`,
    fence(wholeText(quote)),
  );

const writeSection = ({ title, quotes }: Section): string =>
  paragraphs(`## ${title}`, ...quotes.map(writeQuote));

function writeRevision(each: DecisionRecord["revisions"][number], amended: boolean): string {
  return paragraphs(
    amended &&
      `### ${plain(`Revision ${each.revision}: ${each.topic}`)}\n\nBy ${plain(each.by)} at ${each.at}.`,
    ...drawQuestion(each, {
      text: (text, heading) => paragraphs(heading && `${plain(heading)}:`, fence(text)),
      options: (options) => options.map((option) => `- Option: ${plain(option)}`).join("\n"),
      attachments: (files) => files.map((file) => `- Attached: ${plain(nameAttachment(file))}`).join("\n"),
    }),
    each.note !== null && `Why it changed:\n\n${fence(each.note)}`,
  );
}

/** A decision record that holds no relative time, so exporting it again changes nothing. */
export function toMarkdown(bulletin: Recorded): string {
  const { topic, subscribers, createdAt, closedAt, revision, record } = bulletin;
  const { headline, explanation, remarks, facts, outcome, entries } = giveAccount(bulletin);
  const lines = [
    { label: "Outcome", text: [headline, explanation, ...remarks].join(" ") },
    ...facts,
    { label: "Put to", text: subscribers.join(", ") },
    { label: "Posted", text: createdAt },
    ...(closedAt ? [{ label: "Closed", text: closedAt }] : []),
    ...listRecordFacts(bulletin),
  ];
  return `${paragraphs(
    `# ${plain(topic)}`,
    lines.map(({ label, text }) => `- **${capitalize(label)}:** ${plain(text)}`).join("\n"),
    ...outcome.map(writeSection),
    "## Question",
    ...record.revisions
      .toReversed()
      .map((each) =>
        isRestated(bulletin, each.revision)
          ? `### Revision ${each.revision}\n\nThe same text, put again by ${plain(each.by)} at ${each.at}.`
          : writeRevision(each, revision > 1),
      ),
    ...entries.map(writeSection),
  )}\n`;
}
