import { ChatError } from "./failure.ts";
import { type Block, line, type Message } from "../format/message.ts";

const isQuoted = ({ kind }: Block): boolean => kind === "quote" || kind === "code";

/** One text that a platform will not take must not stop the rest of a thread, or hide an escalation. */
export async function sendOrExplain(part: Message, send: (message: Message) => Promise<void>): Promise<void> {
  try {
    await send(part);
  } catch (error) {
    if (!(error instanceof ChatError && "aboutText" in error.failure)) throw error;
    const notice = line("Some text could not be shown: the platform refused it. /bulletin show has it.");
    await send({ title: part.title, blocks: [notice, ...part.blocks.filter((block) => !isQuoted(block))] });
  }
}
