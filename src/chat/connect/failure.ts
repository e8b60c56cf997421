/** What a failed call to a platform means for the message. */
export type Failure =
  /** Nothing is wrong: the platform's pace allows no more for now. */
  | { kind: "wait"; afterMs: number }
  /** The call may work later, and it may have worked already. */
  | { kind: "retry"; cause: string; timedOut?: boolean }
  /** The thread or message was deleted or can no longer be written to. */
  | { kind: "gone"; cause: string }
  /** The call cannot work until someone acts. `channel` stands for whichever setting named the channel. */
  | { kind: "permanent"; cause: string; setting: FaultySetting; remedy: string; aboutText?: true };

export type FaultySetting = "botToken" | "apiBaseUrl" | "platform" | "accountId" | "channel";

export class ChatError extends Error {
  readonly failure: Failure;

  // A ChatError takes no `cause`: the libraries' errors hold the token, in a URL or a header.
  constructor(failure: Failure) {
    super(failure.kind === "wait" ? `Rate limited for ${failure.afterMs} ms` : failure.cause);
    this.name = "ChatError";
    this.failure = failure;
  }
}

export const permanent = (cause: string, setting: FaultySetting, remedy: string): Failure => ({
  kind: "permanent",
  cause,
  setting,
  remedy,
});

/** The platform will not take this text, though it may take another: a content filter, say. */
export const textRefused = (cause: string): Failure => ({
  kind: "permanent",
  cause,
  setting: "channel",
  remedy: "it must be a channel that takes the bot's messages",
  aboutText: true,
});

export const failedAs = (error: unknown, ...kinds: Failure["kind"][]): boolean =>
  error instanceof ChatError && kinds.includes(error.failure.kind);

/** For a reply that did not come from the platform's API, such as a proxy's error page. */
export const byHttpStatus = (status: number, cause: string): Failure =>
  status >= 500 || [407, 408, 429].includes(status)
    ? { kind: "retry", cause }
    : permanent(cause, "apiBaseUrl", "it must be the address of the platform's API, or be left out");

export interface Explanation {
  setting: string;
  message: string;
}

/** `channelSetting` is where the channel came from, such as `boards.ops.escalationChannel`. */
export function explain(failure: Failure & { kind: "permanent" }, channelSetting: string): Explanation {
  const setting = failure.setting === "channel" ? channelSetting : failure.setting;
  return { setting, message: `${failure.cause}. Check ${setting}: ${failure.remedy}.` };
}
