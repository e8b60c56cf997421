import { createHash } from "node:crypto";
import { blurMasks } from "./masks.ts";
import { normalize } from "./normalize.ts";

/** A file or a diff that is part of a revision's text. */
export interface Attachment {
  name: string;
  text: string;
  /** One line on what it is, such as the branch and the commits of a diff. */
  about?: string;
  /** Whether it only goes with the others, as commit messages do. A yes covers it, and a no holds without it. */
  context?: boolean;
}

/** What the rules need of an attachment: everything but its text. */
export interface AttachmentLabel extends Omit<Attachment, "text"> {
  /** In characters. */
  size: number;
  digest: string;
  /** Equal for two texts that `textKey` takes for the same. */
  key: string;
}

/** What attachments add to a digest. None add nothing, so digests that are already stored still match. */
export const identifyAttachments = (labels: Pick<AttachmentLabel, "name" | "digest" | "about">[]): string[] =>
  labels.map(({ name, digest, about }) => `${digest} ${name}${about ? `\n${about}` : ""}`).toSorted();

export const digestOf = (...parts: unknown[]): string =>
  createHash("sha256").update(JSON.stringify(parts)).digest("base64url").slice(0, 22);

const foldText = (text: string): string =>
  normalize(blurMasks(text), "NFKC")
    .toLowerCase()
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .replace(/[.!?](?=\s|$)/g, "")
    // Skips each lone space, which is most of them.
    .replace(/\s{2,}|[^\S ]/g, " ")
    .trim();

/**
 * Equal for two wordings that differ only in letter case, spacing, invisible marks, full stops, secrets, the order of
 * options, the names and order of attachments, or their context.
 */
export const textKey = (
  { topic, body }: { topic: string; body: string },
  options: string[],
  attachments: Pick<AttachmentLabel, "key" | "context">[] = [],
): string =>
  digestOf(
    foldText(topic),
    foldText(body),
    options.map(foldText).toSorted(),
    ...attachments.flatMap(({ key, context }) => (context ? [] : key)).toSorted(),
  );

export const labelAttachment = ({ text, ...rest }: Attachment): AttachmentLabel => ({
  ...rest,
  size: [...text].length,
  digest: digestOf(text),
  key: digestOf(foldText(text)),
});
