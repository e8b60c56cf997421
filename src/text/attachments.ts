import { paragraphs } from "../account/phrases.ts";
import { listAttachments, nameAttachment } from "../views/attachments.ts";
import type { AttachmentView, Summary } from "../views/schemas.ts";
import { fence } from "./quote.ts";

/** Each one whole, since nobody may be asked to approve what was cut. */
export const fenceAttachments = (attachments: Required<AttachmentView>[]): string | false =>
  attachments.length > 0 &&
  paragraphs(
    ...attachments.map((each) => `Attachment ${nameAttachment(each)}:\n${fence(each.text)}`),
    "The attachments are whole, and are part of what you judge. Cite the file and line for each point that you make about them.",
  );

/** For a text that only names the attachments. Empty if there are none. */
export const pointToAttachments = ({ id, attachments }: Pick<Summary, "id" | "attachments">): string =>
  attachments.length === 0
    ? ""
    : `Attached: ${listAttachments(attachments)}. To read them, call bulletin_list with ` +
      `${JSON.stringify({ bulletinId: id, attachments: true })}.`;
