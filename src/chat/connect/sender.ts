import type { CallOptions } from "./timed-call.ts";
import type { Message } from "../format/message.ts";
import type { Format } from "../format/split.ts";

export interface Thread {
  channel: string;
  /** The thread within the channel. Null where messages only reply to the card. */
  id: string | null;
  /** The first message, which shows the bulletin's state. */
  cardId: string;
  url: string | null;
  /** Whether the card is inside the thread, and not the message that the thread hangs from. */
  cardInside?: boolean;
}

export interface Attempt {
  /** The same on every repeat of one message. */
  key: string;
  signal: AbortSignal;
}

export interface Opening extends Attempt {
  channel: string;
  name: string;
  card: Message;
  /** Opening takes several calls. This is what an earlier, interrupted attempt saved. */
  step: string | null;
  saveStep(step: string): Promise<void>;
}

export interface Threads {
  open(opening: Opening): Promise<Thread>;
  reply(thread: Thread, part: Message, attempt: Attempt): Promise<void>;
  editCard(thread: Thread, card: Message, signal: AbortSignal): Promise<void>;
}

/** One platform, reached one way. Messages have been split to its `format`; failures are `ChatError`s. */
export interface Sender {
  format: Format;
  /** Gives the message's id, or null where messages cannot be edited. */
  send(channel: string, part: Message, attempt: Attempt): Promise<string | null>;
  /** Replaces a message's text and buttons. It fails as `gone` if the message was deleted. */
  edit?(channel: string, messageId: string, part: Message, signal: AbortSignal): Promise<void>;
  /** Null on a flat platform. */
  threads: Threads | null;
}

/** A sender with its own token, which can be checked. Checks send nothing and return a description. */
export interface DirectSender extends Sender {
  threads: Threads;
  checkToken(signal: AbortSignal): Promise<string>;
  checkChannel(channel: string, use: "threads" | "messages", signal: AbortSignal): Promise<string>;
}

export interface Connection extends CallOptions {
  token: string;
  apiBaseUrl: string | null;
  serverId: string | null;
}

/** What each file in `platforms/` exports, as `connect`. */
export type Connect = (connection: Connection) => DirectSender;
