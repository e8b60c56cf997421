import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  backupFolder,
  backupName,
  copyDatabaseFiles,
  flushFolder,
  removeSideFiles,
  snapshotSqlite,
  snapshotStore,
} from "../../adopt/snapshot.ts";
import { BulletinError, messageOf } from "../../common/errors.ts";
import { copyBoard } from "../../store/copy/copy-board.ts";
import { countRows } from "../../store/copy/rows.ts";
import { findAllDamaged, requireTables } from "../../store/damage.ts";
import { type Damaged, loadReadable } from "../../store/load-bulletins.ts";
import { applyMigrations, readFormatVersion } from "../../store/migrate.ts";
import { explain } from "../../store/sqlite/errors.ts";
import { findFault, isOpenElsewhere } from "../../store/sqlite/inspect.ts";
import { openSqlite } from "../../store/sqlite/open.ts";
import { type Store, type Tx } from "../../store/store.ts";
import { listTokens, revokeToken } from "../../store/tokens.ts";
import { removeAllWorkers } from "../../store/workers.ts";
import type { Board } from "../board.ts";
import { nameOf, requireIdle } from "./copy.ts";
import { openStore, sqlitePath } from "./open-store.ts";
import { findClosedUnusedCalls } from "../../store/held-calls.ts";
import { judgeCall } from "../../core/protocols/held-call.ts";
import { commit } from "../change/commit.ts";

export interface RestoreReport {
  from: string;
  to: string;
  count: number;
  /** Where the board that was replaced is kept; null if there was none. */
  replaced: string | null;
  damaged: Damaged[];
}

const unusable = (file: string, cause: string, code: "unreadable_file" | "database_corrupt"): BulletinError =>
  new BulletinError(
    code,
    `${file} ${cause}, so nothing was changed. Give a file that "bulletin backup" wrote.`,
  );

/** A call may have run, or its approval been taken back, since the backup was taken. */
async function voidApprovals(tx: Tx, board: Board): Promise<void> {
  const cause = { board, settings: board.settings(), caller: null };
  for (const seq of await findClosedUnusedCalls(tx)) {
    const [stored] = (await loadReadable(tx, [seq])).readable;
    if (stored && ["approved", "conditional"].includes(judgeCall(stored.bulletin, tx.nowMs)))
      await commit(tx, stored, [{ type: "approval_voided" }], cause);
  }
}

/** Works on a copy, so that the backup itself is never written to, not even by a migration. */
async function openVerified(board: Board, file: string, copy: string): Promise<Store> {
  try {
    if (!statSync(file).isFile()) throw new Error("it is not a file");
    copyDatabaseFiles(file, copy);
  } catch (error) {
    throw unusable(file, `cannot be read (${messageOf(error)})`, "unreadable_file");
  }
  const fault = findFault(copy);
  if (fault) throw unusable(file, `is damaged, or is no copy of a board (${fault})`, "database_corrupt");
  const store = await openSqlite(copy);
  try {
    await store.write(async (tx) => {
      await applyMigrations(tx);
      // Workers that were alive when the backup was taken would otherwise count as running now.
      await removeAllWorkers(tx);
      await voidApprovals(tx, board);
    });
    return store;
  } catch (error) {
    await store.close();
    throw error;
  }
}

/** A token may have been revoked because it leaked, so no backup may bring it back. */
async function carryRevocations(present: Store, backup: Store): Promise<void> {
  const revoked = (await present.read(listTokens)).filter(({ state }) => state === "revoked");
  await backup.write(async (tx) => {
    for (const { id } of revoked) await revokeToken(tx, id);
  });
}

/** One transaction, so a process that has the board open sees the old one or the new one. */
async function replaceRows(board: Board, backup: Store, kept: string): Promise<void> {
  const settings = board.settings();
  const name = nameOf(board, settings.database);
  const target = await openStore(board.home, settings);
  // The snapshot needs a second connection, because the target's own is inside the transaction.
  let reader: Store | undefined;
  try {
    await carryRevocations(target, backup);
    if (settings.database !== null) reader = await openStore(board.home, settings);
    await copyBoard(backup, target, {
      onProgress: () => undefined,
      async beforeEmptying(tx) {
        await requireIdle(tx, name);
        // A conflict reruns this transaction, and the earlier run may have left this file.
        rmSync(kept, { force: true });
        await (reader ? snapshotStore(reader, kept) : snapshotSqlite(name, kept));
      },
    });
  } finally {
    await reader?.close();
    await target.close();
  }
}

/** Replaces a file that is too damaged to update in place. Returns whether there was an old file to keep. */
async function replaceFile(path: string, backup: string, present: string, kept: string): Promise<boolean> {
  const whole = `${backup}.whole`;
  await snapshotSqlite(backup, whole);
  // The workers table may be damaged too, so check for open handles. Such a process would keep the old file.
  if (existsSync(path) && isOpenElsewhere(path)) {
    throw new BulletinError(
      "board_in_use",
      `${path} is open in another process, so nothing was changed. Stop every gateway, "bulletin serve" ` +
        `and "bulletin mcp" on it, then try again.`,
    );
  }
  const keeps = copyDatabaseFiles(present, kept);
  // SQLite would apply an old -wal file to the new database, and corrupt it.
  removeSideFiles(path);
  renameSync(whole, path);
  flushFolder(dirname(path));
  return keeps;
}

/** Sound pages can still lack a table, or be in a newer release's format. */
async function hasOurTables(path: string): Promise<boolean> {
  const store = await openSqlite(path);
  try {
    await store.read(async (tx) => {
      await readFormatVersion(tx);
      await requireTables(tx);
    });
    return true;
  } catch {
    return false;
  } finally {
    await store.close();
  }
}

/** Gives whether there was anything to keep. */
async function replaceSqlite(board: Board, backup: Store, copy: string, kept: string): Promise<boolean> {
  const path = sqlitePath(board.home);
  // Examined in a copy, since even opening a damaged database can change it.
  const present = `${copy}.present`;
  copyDatabaseFiles(path, present);
  if (findFault(present) !== null || !(await hasOurTables(present)))
    return replaceFile(path, copy, present, kept);
  await replaceRows(board, backup, kept);
  return true;
}

/** Makes the board what `file` holds, in the database that the settings name. */
export async function restoreBoard(board: Board, file: string): Promise<RestoreReport> {
  const { database } = board.settings();
  const to = nameOf(board, database);
  const kept = join(backupFolder(board.home), backupName("before-restore", Date.now()));
  let folder: string | undefined;
  let backup: Store | undefined;
  try {
    // Beside the database, so that a rename can put the copy in its place.
    const beside = dirname(sqlitePath(board.home));
    mkdirSync(beside, { recursive: true, mode: 0o700 });
    folder = mkdtempSync(join(beside, "restoring-"));
    const copy = join(folder, "backup.db");
    backup = await openVerified(board, file, copy);
    const counts = await backup.read(async (tx) => ({
      count: await countRows(tx, "bulletins"),
      damaged: await findAllDamaged(tx),
    }));
    if (database !== null) await replaceRows(board, backup, kept);
    const keeps = database !== null || (await replaceSqlite(board, backup, copy, kept));
    return { from: file, to, replaced: keeps ? kept : null, ...counts };
  } catch (error) {
    throw explain(error, to);
  } finally {
    await backup?.close();
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
}
