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

const UNTRUSTED: Advice = [
  "database_refused",
  "has a certificate that is not trusted",
  "Unlike psql, the board checks it for sslmode=require and prefer too. Add sslrootcert=FILE to the URL, with " +
    "your provider's CA certificate, or use sslmode=no-verify and no sslrootcert to encrypt with no check",
];
const MISNAMED: Advice = [
  "database_refused",
  "has a certificate for another name",
  "Use that name in the URL or, to check only who signed it, sslmode=verify-ca&uselibpqcompat=true with sslrootcert=FILE",
];
const LACKS_TLS: Advice = [
  "database_refused",
  "does not offer TLS",
  "Unlike psql, the board never falls back to plain text. If the network is safe, put sslmode=disable in the URL",
];
const NEEDS_TLS: Advice = [
  "database_refused",
  "refused this user without TLS",
  "Add sslmode=verify-full to the URL, or allow this machine in the server's pg_hba.conf",
];
const WRONG_POOLING: Advice = [
  "database_refused",
  "is behind a pooler that allows no transactions",
  "Set its pool_mode to transaction or session",
];

/** The driver gives these no code, and PgBouncer gives all of its own errors the same one. */
const ADVICE_BY_TEXT: [RegExp, Advice][] = [
  [/^The server does not support SSL/, LACKS_TLS],
  [/^SSL required|pg_hba\.conf.*(no encryption|SSL off)$/, NEEDS_TLS],
  [/^((SASL|password) authentication failed|no such (database|user))/, REFUSED],
  [/^transaction blocks not allowed/, WRONG_POOLING],
];

/** Node's codes for a certificate that failed its check. */
const BAD_CERTIFICATE = /^(CERT_|UNABLE_TO_(GET|VERIFY)_)|SELF_SIGNED/;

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
  const { code = "" } = (error ?? {}) as NodeJS.ErrnoException;
  if (code === "ERR_TLS_CERT_ALTNAME_INVALID") return MISNAMED;
  if (BAD_CERTIFICATE.test(code)) return UNTRUSTED;
  const known = ADVICE_BY_TEXT.find(([text]) => text.test(messageOf(error)));
  if (known) return known[1];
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
