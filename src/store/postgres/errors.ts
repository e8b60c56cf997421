import pg from "pg";
import type { ErrorCode } from "../../common/error-codes.ts";
import { BulletinError, messageOf } from "../../common/errors.ts";

type Advice = [code: ErrorCode, cause: string, remedy: string];

const UNAVAILABLE: Advice = [
  "database_unavailable",
  "cannot be reached",
  'Try again shortly; if it lasts, check the server and the "database" setting',
];
const REFUSED: Advice = [
  "database_refused",
  "refused this user",
  'Check the user, password and database in the "database" setting, and that the user may create a schema there',
];
const BUSY: Advice = ["database_busy", "stayed locked or took too long", "Try again"];
const UNWRITABLE: Advice = ["database_unwritable", "is read-only", 'Point "database" at the primary server'];
const FULL: Advice = ["disk_full", "is on a full disk", "Free some space there, then try again"];
const CORRUPT: Advice = ["database_corrupt", "is damaged", "Stop what uses it and restore a backup"];
const FAILING: Advice = ["disk_error", "could not be read or written", "Check its disk, then try again"];

/** By SQLSTATE, or by its class: the first two characters. */
const ADVICE: Record<string, Advice> = {
  "08": UNAVAILABLE,
  "25006": UNWRITABLE,
  "25P03": UNAVAILABLE,
  "28": REFUSED,
  "3D": REFUSED,
  "40": BUSY,
  "42501": REFUSED,
  "53": UNAVAILABLE,
  "53100": FULL,
  "55P03": BUSY,
  "57": UNAVAILABLE,
  "57014": BUSY,
  "58": FAILING,
  XX001: CORRUPT,
  XX002: CORRUPT,
};

/** Null unless the server itself sent the error. */
const readSqlState = (error: unknown): string | null =>
  error instanceof pg.DatabaseError ? (error.code ?? "") : null;

function adviceFor(error: unknown): Advice | undefined {
  const state = readSqlState(error);
  return state === null ? UNAVAILABLE : (ADVICE[state] ?? ADVICE[state.slice(0, 2)]);
}

/** A deadlock or a serialisation failure: the server undid the transaction, and asks for it again. */
export const isConflict = (error: unknown): boolean => ["40001", "40P01"].includes(readSqlState(error) ?? "");

export const isDisconnection = (error: unknown): boolean => adviceFor(error) === UNAVAILABLE;

/** A host with several addresses fails with an AggregateError, whose own message is empty. */
const describeCause = (error: unknown): string =>
  messageOf(error instanceof AggregateError ? error.errors[0] : error);

/** For the driver's errors only. They can hold the connection's settings, so none is kept as a cause. */
export function explain(error: unknown, name: string): unknown {
  const advice = adviceFor(error);
  if (!advice) return error;
  const [code, cause, remedy] = advice;
  return new BulletinError(
    code,
    `The PostgreSQL database ${name} ${cause} (${describeCause(error)}), so nothing was changed. ${remedy}.`,
  );
}

export const commitUnknown = (error: unknown, name: string): BulletinError =>
  new BulletinError(
    "commit_unknown",
    `The PostgreSQL database ${name} failed while it was saving this (${describeCause(error)}), so it was saved ` +
      `either whole or not at all. Send the same call again: a repeated post or answer is not doubled.`,
  );
