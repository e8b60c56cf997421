import { sendOrExplain } from "../connect/send-or-explain.ts";
import type { Message } from "../format/message.ts";

/**
 * Sends one part of an alert, and notes in `alert` if the platform refused some of its text.
 * The parts after that lose their buttons, since nobody should rule on text unseen.
 */
export function sendPart<Sent>(
  alert: { incomplete: boolean },
  part: Message,
  send: (message: Message) => Promise<Sent>,
): Promise<Sent> {
  return sendOrExplain(part, (version) => {
    alert.incomplete ||= version !== part;
    return send(alert.incomplete ? { title: version.title, blocks: version.blocks } : version);
  });
}
