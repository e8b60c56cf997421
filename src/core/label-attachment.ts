import type { Attachment, AttachmentLabel } from "./attachments.ts";
import { digestOf } from "./decision.ts";
import { foldText } from "./text-key.ts";

export const labelAttachment = ({ name, text }: Attachment): AttachmentLabel => ({
  name,
  size: [...text].length,
  digest: digestOf(text),
  key: digestOf(foldText(text)),
});
