import type { ErrorCode } from "./error-codes.ts";

/** A refusal or failure that every surface reports as an `error` result. */
export class BulletinError extends Error {
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.name = "BulletinError";
    this.code = code;
  }
}

/** The command line was mistyped, in a way that its parser cannot know. */
export const usageError = (message: string): BulletinError => new BulletinError("usage", message);

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** For a log, never for a caller. An unexpected error keeps its stack, so mask secrets in the result. */
export const describeForLog = (error: unknown): string =>
  error instanceof Error && !(error instanceof BulletinError)
    ? (error.stack ?? error.message)
    : messageOf(error);
