import { messageOf } from "../../common/errors.ts";
import { type Database, openDatabase } from "./driver.ts";
import { isBusy } from "./errors.ts";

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
export function isHeldOpen(path: string): boolean {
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
