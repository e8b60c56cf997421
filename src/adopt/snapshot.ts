import {
  chmodSync,
  closeSync,
  copyFileSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  renameSync,
  rmSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { BulletinError, messageOf } from "../common/errors.ts";
import { applyMigrations } from "../store/migrate.ts";
import { openDatabase } from "../store/sqlite/driver.ts";
import { openSqlite } from "../store/sqlite/open.ts";
import type { Store } from "../store/store.ts";

export const backupFolder = (home: string): string => join(home, "backups");

/** Without colons, which Windows does not allow in a name. */
export const backupName = (label: string, nowMs: number): string =>
  `${label}-${new Date(nowMs).toISOString().replace(/[:.]/g, "-")}.db`;

function flush(path: string): void {
  const descriptor = openSync(path, process.platform === "win32" ? "r+" : "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Syncs a folder, so that a rename in it survives a crash. Windows cannot do this. */
export function flushFolder(folder: string): void {
  if (process.platform !== "win32") flush(folder);
}

/** Copies a database byte for byte, with the files that hold its latest writes. Gives whether there were any. */
export function copyDatabaseFiles(source: string, target: string): boolean {
  const suffixes = ["", "-wal", "-journal"].filter((suffix) => existsSync(source + suffix));
  for (const suffix of suffixes) {
    mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
    copyFileSync(source + suffix, target + suffix);
    chmodSync(target + suffix, 0o600);
    flush(target + suffix);
    flushFolder(dirname(target));
  }
  return suffixes.length > 0;
}

export function removeSideFiles(database: string): void {
  for (const suffix of ["-wal", "-shm", "-journal"]) rmSync(database + suffix, { force: true });
}

/** Has `fill` write a private, empty file, which takes the name `target` only once it is whole and on the disk. */
async function writeBackup(target: string, fill: (path: string) => void | Promise<void>): Promise<void> {
  if (existsSync(target)) {
    throw new BulletinError(
      "file_exists",
      `${target} exists, and a backup never overwrites. Choose another name.`,
    );
  }
  const partial = `${target}.${process.pid}.partial`;
  try {
    mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
    closeSync(openSync(partial, "w", 0o600));
    await fill(partial);
    flush(partial);
    renameSync(partial, target);
    flushFolder(dirname(target));
  } catch (cause) {
    if (existsSync(partial)) rmSync(partial);
    throw new BulletinError(
      "backup_failed",
      `The backup ${target} could not be written (${messageOf(cause)}), and the board is unchanged. ` +
        `Check that folder's permissions and free space. If they are fine, run "bulletin doctor".`,
      { cause },
    );
  }
}

function vacuumInto(source: string, path: string): void {
  const database = openDatabase(source, true);
  try {
    database.exec("pragma busy_timeout = 5000");
    database.prepare("vacuum into ?").run(path);
  } finally {
    database.close();
  }
}

/** Copies what is committed at one instant, the `-wal` file's part included, and holds up no writer. */
export const snapshotSqlite = (source: string, target: string): Promise<void> =>
  writeBackup(target, (path) => vacuumInto(source, path));

/** Writes a SQLite backup of a board that is in PostgreSQL. */
export async function snapshotStore(store: Store, target: string): Promise<void> {
  const { copyBoard } = await import("../store/copy/copy-board.ts");
  // A database that cannot be reached should be reported as that, not as a fault of the backup's folder.
  await store.read(() => Promise.resolve());
  await writeBackup(target, async (path) => {
    // Closing a database can leave rows in its `-wal` file, so fill a scratch database and keep a snapshot of that.
    const folder = mkdtempSync(`${path}-`);
    const scratch = join(folder, "board.db");
    let file: Store | undefined;
    try {
      file = await openSqlite(scratch);
      await file.write(applyMigrations);
      await copyBoard(store, file, { beforeEmptying: () => Promise.resolve(), onProgress: () => undefined });
      vacuumInto(scratch, path);
    } finally {
      await file?.close();
      rmSync(folder, { recursive: true, force: true });
    }
  });
}
