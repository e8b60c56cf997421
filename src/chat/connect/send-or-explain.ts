import { ChatError } from "./failure.ts";
import { dropTopic } from "../content/card.ts";
import { type Block, line, type Message } from "../format/message.ts";

const TEXT_REFUSED = line("Some text could not be shown: the platform refused it. /bulletin show has it.");
const MESSAGE_REFUSED = line("The platform refused a message about a bulletin. See /bulletin list.");
export const BARE_TITLE = "Bulletin";

const isQuoted = ({ kind }: Block): boolean => kind === "quote" || kind === "code";

/**
 * Versions of a message that hold less and less of what others wrote: no quotes, then no topic, then nothing.
 * They have no buttons, since nobody should rule on text unseen.
 */
function listPlainerVersions({ title, blocks }: Message): Message[] {
  const unquoted = [TEXT_REFUSED, ...blocks.filter((block) => !isQuoted(block))];
  const beforeTopic = dropTopic(title);
  const pointers = blocks.filter(({ kind }) => kind === "mention" || kind === "link");
  return [
    ...(blocks.some(isQuoted) ? [{ title, blocks: unquoted }] : []),
    ...(beforeTopic === title ? [] : [{ title: beforeTopic, blocks: unquoted }]),
    { title: BARE_TITLE, blocks: [MESSAGE_REFUSED, ...pointers] },
  ];
}

/** One text that a platform will not take must not stop the rest of a thread, or hide an escalation. */
export async function sendOrExplain<Sent>(
  part: Message,
  send: (message: Message) => Promise<Sent>,
): Promise<Sent> {
  let refusal: unknown;
  for (const version of [part, ...listPlainerVersions(part)]) {
    try {
      return await send(version);
    } catch (error) {
      if (!(error instanceof ChatError && "aboutText" in error.failure)) throw error;
      refusal = error;
    }
  }
  throw refusal;
}
