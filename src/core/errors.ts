import type { ErrorCode } from "./error-codes.ts";

/** Why something was not done. Programs branch on `code`; `message` gives the cause and the remedy. */
export interface Refusal {
  code: ErrorCode;
  message: string;
}

/** A refusal or failure that every surface reports as an `error` result. */
export class BulletinError extends Error implements Refusal {
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.name = "BulletinError";
    this.code = code;
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
