import { join } from "node:path";
import { backupFolder, backupName, snapshotSqlite } from "../../adopt/snapshot.ts";
import { BulletinError } from "../../common/errors.ts";
import { type Copied, copyBoard, type Progress } from "../../store/copy/copy-board.ts";
import { countRows } from "../../store/copy/rows.ts";
import { latestChangeId } from "../../store/history.ts";
import { readAddress } from "../../store/postgres/address.ts";
import type { Store, Tx } from "../../store/store.ts";
import { listLiveWorkers } from "../../store/workers.ts";
import type { Board } from "../board.ts";
import { openStore, sqlitePath } from "./open-store.ts";

/** A PostgreSQL URL, or null for the mailroom's SQLite file: the values of the `database` setting. */
export type Database = string | null;

export interface CopyRequest {
  from: Database;
  to: Database;
  /** Whether to back up and overwrite a board that is already in the SQLite file. */
  replace: boolean;
  onProgress(progress: Progress): void;
}

export interface CopyReport extends Copied {
  from: string;
  to: string;
  backup: string | null;
}

export const nameOf = ({ home }: Board, database: Database): string =>
  database === null ? sqlitePath(home) : readAddress(database).name;

/** Refuses while a worker runs, since it would keep waking agents from the old copy. */
export async function requireIdle(tx: Tx, name: string): Promise<void> {
  const roles = (await listLiveWorkers(tx)).map(({ role }) => role);
  if (roles.length === 0) return;
  throw new BulletinError(
    "board_in_use",
    `${name} is in use (${roles.join(", ")}), so nothing was copied. Stop every gateway and "bulletin serve" ` +
      `on it, then try again. One that was killed counts as running for 30 seconds.`,
  );
}

const holdsBoard = async (tx: Tx): Promise<boolean> =>
  (await countRows(tx, "bulletins")) + (await countRows(tx, "tokens")) > 0;

async function inspectSource(tx: Tx, name: string): Promise<number> {
  await requireIdle(tx, name);
  if (await holdsBoard(tx)) return latestChangeId(tx);
  throw new BulletinError("nothing_to_copy", `${name} holds no bulletins. Check --from and --to.`);
}

const occupied = (name: string, { to }: CopyRequest): BulletinError =>
  new BulletinError(
    "target_not_empty",
    `${name} already holds a board, so nothing was copied. ` +
      (to === null
        ? "Add --replace to back that one up and put the copy in its place."
        : "Choose an empty database, or another schema with ?schema=NAME at the end of the URL."),
  );

async function copyBetween(
  board: Board,
  source: Store,
  target: Store,
  request: CopyRequest,
): Promise<CopyReport> {
  const [from, to] = [nameOf(board, request.from), nameOf(board, request.to)];
  const changeId = await source.read((tx) => inspectSource(tx, from));
  let backup: string | null = null;
  const copied = await copyBoard(source, target, {
    onProgress: request.onProgress,
    async beforeEmptying(tx) {
      await requireIdle(tx, to);
      if (backup !== null || !(await holdsBoard(tx))) return;
      if (request.to !== null || !request.replace) throw occupied(to, request);
      backup = join(backupFolder(board.home), backupName("before-copy", tx.nowMs));
      await snapshotSqlite(to, backup);
    },
  });
  if ((await source.read((tx) => latestChangeId(tx))) === changeId) return { from, to, backup, ...copied };
  throw new BulletinError(
    "changed",
    `${from} was written to during the copy, so ${to} holds a whole board that may lack the latest changes. ` +
      `Stop what writes to it, then copy again${request.to === null ? " with --replace" : " to another schema"}.`,
  );
}

/** Copies a board that nothing is using. The source is kept, and the settings are the operator's to change. */
export async function copyDatabase(board: Board, request: CopyRequest): Promise<CopyReport> {
  if (nameOf(board, request.from) === nameOf(board, request.to)) {
    throw new BulletinError(
      "invalid_argument",
      "--from and --to name the same database. Change one of them.",
    );
  }
  const open = (database: Database): Promise<Store> =>
    openStore(board.home, { ...board.settings(), database });
  const source = await open(request.from);
  let target: Store | undefined;
  try {
    target = await open(request.to);
    return await copyBetween(board, source, target, request);
  } finally {
    await target?.close();
    await source.close();
  }
}
