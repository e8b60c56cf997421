import type { Board } from "../../board/board.ts";
import { reportFailure } from "../../board/call.ts";
import { answerTap, isListedOperator } from "../../chat/buttons/tap.ts";
import { PLAIN_TRAITS } from "../../chat/connect/platform-traits.ts";
import { hostDialect } from "../../chat/connect/through-host.ts";
import { renderMarkdown, ZERO_WIDTH_SPACE } from "../../chat/format/markdown.ts";
import { type Message, quote } from "../../chat/format/message.ts";
import { type Format, split } from "../../chat/format/split.ts";
import { findByThread } from "../../chat/threads/progress.ts";
import { messageOf } from "../../common/errors.ts";
import { SETTINGS_FILE } from "../../config/settings.ts";
import { runCommand } from "./run-command.ts";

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

/** The host cuts a command's arguments to this length, without a word. */
const HOST_ARGS_LIMIT = 4096;

/** What the host says of a command. No part of it but the text is the sender's to choose. */
export interface CommandContext {
  channel: string;
  senderId?: string;
  isAuthorizedSender: boolean;
  gatewayClientScopes?: string[];
  accountId?: string;
  from?: string;
  to?: string;
  messageThreadId?: string | number;
  args?: string;
  commandBody: string;
  config: object;
}

const dialect = hostDialect(PLAIN_TRAITS);
// Each part fits the smallest of the platforms, so the host never has to break a quoted line and lose its bar.
const format: Format = { limit: 1800, render: (message) => renderMarkdown(message, dialect) };

/** A reply, unlike a direct send, is searched for the host's directives. */
const replyText = (parts: Message[]): string =>
  parts
    .map(format.render)
    .join("\n\n")
    .replace(/MEDIA(?=:)|N(?=O_REPLY)|H(?=EARTBEAT_OK)/gi, `$&${ZERO_WIDTH_SPACE}`);

async function bulletinOfThread(board: Board, context: CommandContext): Promise<string | null> {
  const { channel: platform, messageThreadId, from = "", to = "" } = context;
  if (messageThreadId === undefined || messageThreadId === "") return null;
  const found = await board.store.read((tx) => findByThread(tx, platform, String(messageThreadId)));
  // The host writes `telegram:-100123` or `slack:channel:C123`. A Discord thread's id is enough by itself.
  const places = new Set(`${from}:${to}`.toLowerCase().split(":"));
  return found.find(({ channel }) => platform === "discord" || places.has(channel.toLowerCase()))?.id ?? null;
}

/** Whether the reply stays with operators: in a direct message, the gateway's own client or an escalation channel. */
function isAmongOperators(
  board: Board,
  { senderId, from = "", to = "", gatewayClientScopes }: CommandContext,
): boolean {
  if (gatewayClientScopes || from.split(":").at(-1) === senderId) return true;
  const places = new Set(`${from}:${to}`.toLowerCase().split(":"));
  return [...board.settings().boards.values()].some(
    ({ escalationChannel }) =>
      escalationChannel && places.has(escalationChannel.replace(/^.*:/, "").trim().toLowerCase()),
  );
}

const refusal = (message: string): string =>
  replyText(split({ title: "⚠️ Not done", blocks: [quote(message)] }, format));

/** Answers one `/bulletin`. */
export async function answerCommand(
  board: Board,
  context: CommandContext,
  isOwner: boolean,
): Promise<string> {
  const { channel, senderId, args = "", commandBody } = context;
  if (!isOwner && !isListedOperator(board.settings(), channel, senderId)) {
    return refusal(
      `Only OpenClaw's owner and the operators in ${SETTINGS_FILE} may use /bulletin. ` +
        `Your id on ${channel} is ${senderId ?? "unknown"}.`,
    );
  }
  if (commandBody.replace(/^\s*\S+/, "").trim().length > HOST_ARGS_LIMIT) {
    return refusal(
      `OpenClaw passes on only ${HOST_ARGS_LIMIT} characters of a command. Shorten it, or use the command line.`,
    );
  }
  try {
    board.settings();
    const threadBulletinId = await bulletinOfThread(board, context);
    const caller = {
      actor: { kind: "operator", id: `${channel}:${senderId ?? "owner"}` },
      isOverheard: threadBulletinId !== null || !isAmongOperators(board, context),
    } as const;
    return replyText(await runCommand({ board, caller, threadBulletinId, format }, args));
  } catch (error) {
    return refusal(reportFailure(board, error).message);
  }
}
