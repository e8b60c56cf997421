import { statfsSync } from "node:fs";
import { messageOf } from "../../common/errors.ts";
import { type Database, openDatabase } from "./driver.ts";
import { isBusy } from "./errors.ts";

/**
 * Linux's magic numbers for the file systems that WAL cannot trust. It keeps its index in memory that is
 * mapped from a file, and these do not keep such memory the same for every process.
 */
const SHARED_MOUNTS = new Map([
  [0x6969, "NFS"],
  [0x517b, "SMB"],
  [0xff534d42, "SMB"],
  [0xfe534d42, "SMB"],
  [0x01021997, "9p"],
  // The folders that Docker Desktop and OrbStack share report one of these two.
  [0x65735546, "virtiofs or FUSE"],
  [0x6a656a63, "virtiofs"],
]);

/** The kind of network or virtual machine mount that holds a path, or null on a local disk. */
export const findSharedMount = (path: string): string | null =>
  SHARED_MOUNTS.get(statfsSync(path).type >>> 0) ?? null;

/** With a rollback journal, the commit is the journal's deletion, which only `extra` flushes. */
export const chooseJournal = (folder: string): string =>
  findSharedMount(folder)
    ? "pragma journal_mode = delete; pragma synchronous = extra"
    : "pragma journal_mode = wal; pragma synchronous = full";

/** Why this file is no sound board, or null. It reads every page, and changes none. */
export function findFault(path: string): string | null {
  let database: Database | undefined;
  try {
    database = openDatabase(path, true);
    const verdict = database.prepare("pragma integrity_check(1)").all()[0]?.integrity_check;
    if (verdict !== "ok") return String(verdict);
    if (database.prepare("pragma foreign_key_check").all().length > 0) return "a bulletin's row is missing";
    database.prepare("select version, seq from migrations, bulletins limit 1").all();
    return null;
  } catch (error) {
    return messageOf(error);
  } finally {
    database?.close();
  }
}

/** In WAL mode each connection holds a shared lock until it closes, which an exclusive one runs into. */
export function isOpenElsewhere(path: string): boolean {
  let database: Database | undefined;
  try {
    database = openDatabase(path);
    database.exec("pragma locking_mode = exclusive; begin exclusive; rollback");
    return false;
  } catch (error) {
    return isBusy(error);
  } finally {
    database?.close();
  }
}
