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
