import { type Exhibit, introduceEvidence, listExhibits } from "./evidence.ts";
import { formatNumber, inline } from "./phrases.ts";
import type { AttachmentView, EvidenceView } from "./views/schemas.ts";

/** What one revision of a bulletin puts to its subscribers, below its topic. */
export interface Question {
  body: string;
  options: string[];
  attachments: AttachmentView[];
  evidence?: EvidenceView | undefined;
}

/** How one surface draws each kind of part. It is never handed an empty list. */
export interface Pen<Drawn> {
  /** Someone's words. The question's main text has no `heading`, since each surface introduces that itself. */
  text(text: string, heading?: string): Drawn;
  options(options: string[]): Drawn;
  /** An attachment has its `text` only if the reader asked for it. */
  attachments(attachments: AttachmentView[]): Drawn;
  /** A surface that others may read, such as chat, has no way to draw it. */
  evidence?(lead: string, exhibits: Exhibit[]): Drawn;
}

/** The parts of a question, in order. Every surface shows a question through this, so a new part is added here alone. */
export const drawQuestion = <Drawn>(
  { body, options, attachments, evidence }: Question,
  pen: Pen<Drawn>,
): Drawn[] => [
  pen.text(body),
  ...(options.length > 0 ? [pen.options(options)] : []),
  ...(attachments.length > 0 ? [pen.attachments(attachments)] : []),
  ...(evidence && pen.evidence ? [pen.evidence(introduceEvidence(evidence), listExhibits(evidence))] : []),
];

/** For a text that quotes the question's words, and names its attachments elsewhere or not at all. */
export const withoutAttachments = <Asked extends Pick<Question, "body" | "options">>(
  question: Asked,
): Asked & Question => ({ ...question, attachments: [] });

/** Each part as text with no markup, for an earlier revision or a comparison. */
export const writePlainly = (question: Question): string[] =>
  drawQuestion(question, {
    text: (text, heading) => (heading ? `${heading}:\n${text}` : text),
    options: (options) => options.map((option) => `Option: ${option}`).join("\n"),
    attachments: (attachments) => attachments.map((each) => `Attached: ${nameAttachment(each)}`).join("\n"),
  });

/** What every surface says beside an attachment's name. */
export const describeAttachment = ({ size, about }: AttachmentView): string =>
  `${formatNumber(size)} character${size === 1 ? "" : "s"}${about ? `: ${inline(about)}` : ""}`;

export const nameAttachment = (attachment: AttachmentView): string =>
  `${inline(attachment.name)} (${describeAttachment(attachment)})`;

/** Names and sizes, on one line. Empty if there are none. */
export const listAttachments = (attachments: AttachmentView[]): string =>
  attachments.map(nameAttachment).join(", ");

/** A line for each attachment that an amendment removed, added or replaced. Their texts are never compared. */
export function compareAttachments(before: AttachmentView[], after: AttachmentView[]): string[] {
  const removed = before.filter(({ name }) => !after.some((each) => each.name === name));
  return [
    ...removed.map((each) => `Removed: ${nameAttachment(each)}`),
    ...after.flatMap((each) => {
      const earlier = before.find(({ name }) => name === each.name);
      if (earlier?.digest === each.digest) return [];
      return `${earlier ? "Replaced by a new version" : "Attached"}: ${nameAttachment(each)}`;
    }),
  ];
}
