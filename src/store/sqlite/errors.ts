import type { ErrorCode } from "../../common/error-codes.ts";
import { BulletinError, messageOf } from "../../common/errors.ts";

type Advice = [code: ErrorCode, cause: string, remedy: string];

const BUSY: Advice = [
  "database_busy",
  "stayed locked by another program",
  "Close that program, then try again",
];
const FULL: Advice = ["disk_full", "is on a full disk", "Free some space, then try again"];
const UNWRITABLE: Advice = [
  "database_unwritable",
  "cannot be opened for writing",
  "Check that its disk and folder are writable by this user, or choose another mailroom",
];
const CORRUPT: Advice = [
  "database_corrupt",
  "is damaged, or is not a database",
  'Stop what uses it, and restore a backup with "bulletin restore FILE"',
];
const FAILING: Advice = [
  "disk_error",
  "could not be read or written",
  "Check its disk for free space, quotas and faults, then try again",
];

/** By SQLite's primary result code, or by the system's name for the error. */
const ADVICE: Record<number | string, Advice> = {
  3: UNWRITABLE,
  5: BUSY,
  8: UNWRITABLE,
  10: FAILING,
  11: CORRUPT,
  13: FULL,
  14: UNWRITABLE,
  15: BUSY,
  26: CORRUPT,
  EACCES: UNWRITABLE,
  EEXIST: UNWRITABLE,
  ENOENT: UNWRITABLE,
  ENOTDIR: UNWRITABLE,
  EPERM: UNWRITABLE,
  EROFS: UNWRITABLE,
  EDQUOT: FULL,
  ENOSPC: FULL,
};

/** `@photostructure/sqlite` 1.2 leaves the code off an error from `all()`, so SQLite's fixed text stands in. */
const CODE_OF_TEXT: Record<string, number> = {
  "access permission denied": 3,
  "database is locked": 5,
  "attempt to write a readonly database": 8,
  "disk I/O error": 10,
  "database disk image is malformed": 11,
  "database or disk is full": 13,
  "unable to open database file": 14,
  "locking protocol": 15,
  "file is not a database": 26,
};

function adviceFor(error: unknown): Advice | undefined {
  if (typeof error !== "object" || error === null) return undefined;
  // The low byte of an extended result code is its primary code.
  if ("errcode" in error && typeof error.errcode === "number") return ADVICE[error.errcode & 0xff];
  if (!("code" in error) || typeof error.code !== "string") return undefined;
  return ADVICE[error.code === "ERR_SQLITE_ERROR" ? (CODE_OF_TEXT[messageOf(error)] ?? 0) : error.code];
}

export const isBusy = (error: unknown): boolean => adviceFor(error) === BUSY;

/** A fault of the disk or the file as a coded error; anything else as it is. */
export function explain(error: unknown, path: string): unknown {
  const advice = adviceFor(error);
  if (!advice) return error;
  const [code, cause, remedy] = advice;
  const message = `The database ${path} ${cause} (${messageOf(error)}), so nothing was changed. ${remedy}.`;
  return new BulletinError(code, message, { cause: error });
}
