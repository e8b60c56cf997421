import { type AttachmentLabel, digestOf, identifyAttachments, textKey } from "./text-key.ts";

// A yes covers only what its giver saw, so it is kept under an exact key. A no covers every way of asking the same
// thing, so it is kept under a loose one. Both are stored, so a change to either needs a migration.

/** What is put to the subscribers. */
export interface Question<Label = AttachmentLabel> {
  topic: string;
  body: string;
  options: string[];
  attachments?: Label[] | undefined;
}

/** A reader's view of a question is enough to work this out. */
export const exactKeyOf = (question: Question<Parameters<typeof identifyAttachments>[0][number]>): string =>
  digestOf(
    question.topic,
    question.body,
    question.options,
    ...identifyAttachments(question.attachments ?? []),
  );

export const looseKeyOf = (question: Question): string =>
  textKey(question, question.options, question.attachments);

/** The loose key of one thing that a held call does. A call has one for each command for which it is held. */
export interface CommandKey {
  key: string;
  /** A digest of the folder in which it would run. Null if that is not known. */
  folder: string | null;
}

export function commandKeyOf(command: string, folder: string | null): CommandKey {
  const fold = (body: string): string => looseKeyOf({ topic: "", body, options: [] });
  return { key: fold(command), folder: folder === null ? null : fold(folder) };
}
