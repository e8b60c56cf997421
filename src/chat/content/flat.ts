import { clip } from "../../common/clip.ts";
import { label, line, type Message, oneLine } from "../format/message.ts";
import { type Format, split } from "../format/split.ts";

const HEADING_LIMIT = 340;

/** Where there are no threads: every part starts with `heading`, and short messages share one part. */
export function flatten(heading: string, messages: Message[], format: Format): Message[] {
  const title = clip(oneLine(heading), HEADING_LIMIT);
  const headed = (message: Message): Message => ({
    title,
    blocks: [label(message.title), ...message.blocks],
  });
  const parts: Message[] = [];
  for (const message of messages) {
    for (const piece of split(message, { ...format, render: (part) => format.render(headed(part)) })) {
      const { blocks } = headed(piece);
      const last = parts.at(-1);
      const joined = last && { title, blocks: [...last.blocks, line(""), ...blocks] };
      if (joined && format.render(joined).length <= format.limit) parts[parts.length - 1] = joined;
      else parts.push({ title, blocks });
    }
  }
  return parts;
}
