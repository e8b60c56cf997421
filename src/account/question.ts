import type { AttachmentView } from "./views/schemas.ts";

export const formatSize = (size: number): string =>
  `${size.toLocaleString("en-US")} character${size === 1 ? "" : "s"}`;

export const nameAttachment = ({ name, size }: AttachmentView): string =>
  `${JSON.stringify(name)} (${formatSize(size)})`;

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
