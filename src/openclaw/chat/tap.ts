import type { Board } from "../../board/board.ts";
import { reportFailure } from "../../board/call.ts";
import { answerTap } from "../../chat/buttons/tap.ts";
import { ZERO_WIDTH_SPACE } from "../../chat/format/markdown.ts";
import { messageOf } from "../../common/errors.ts";

/** What the host says of a tap. */
export interface TapContext {
  channel: string;
  senderId?: string;
  /** On Discord and Slack. */
  interaction?: { data: string };
  /** On Telegram. */
  callback?: { data: string };
  /** Only the sender sees a reply on Discord and Slack. On Telegram the whole chat does. */
  respond: { reply(message: { text: string }): Promise<void> };
}

async function answer(
  board: Board,
  { channel, senderId, interaction, callback }: TapContext,
): Promise<string> {
  const data = (interaction ?? callback)?.data ?? "";
  try {
    return await answerTap(board, { platform: channel, senderId, data });
  } catch (error) {
    return `That tap failed. ${reportFailure(board, error).message}`;
  }
}

export async function replyToTap(running: () => Board, context: TapContext): Promise<void> {
  // `running` throws while the gateway is starting.
  const text = await Promise.resolve()
    .then(() => answer(running(), context))
    .catch(messageOf);
  // An imported id can hold a mention.
  await context.respond.reply({ text: text.replace(/[@<](?=\S)/g, `$&${ZERO_WIDTH_SPACE}`) });
}
