import { createHash } from "node:crypto";
import { blurMasks } from "./masks.ts";
import { normalize } from "./normalize.ts";

/** A file or a diff that is part of a revision's text. */
export interface Attachment {
  name: string;
  text: string;
}

/** What the rules need of an attachment: everything but its text. */
export interface AttachmentLabel {
  name: string;
  /** In characters. */
  size: number;
  digest: string;
  /** Equal for two texts that `textKey` takes for the same. */
  key: string;
}

/** What attachments add to a digest. None add nothing, so digests that are already stored still match. */
export const identifyAttachments = (labels: Pick<AttachmentLabel, "name" | "digest">[]): string[] =>
  labels.map(({ name, digest }) => `${digest} ${name}`).toSorted();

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
 * options, or the names and order of attachments.
 */
export const textKey = (
  { topic, body }: { topic: string; body: string },
  options: string[],
  attachments: { key: string }[] = [],
): string =>
  digestOf(
    foldText(topic),
    foldText(body),
    options.map(foldText).toSorted(),
    ...attachments.map(({ key }) => key).toSorted(),
  );

export const labelAttachment = ({ name, text }: Attachment): AttachmentLabel => ({
  name,
  size: [...text].length,
  digest: digestOf(text),
  key: digestOf(foldText(text)),
});
