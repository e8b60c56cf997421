import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { paragraphs, plural } from "../../account/phrases.ts";
import { backupFolder, backupName, snapshotSqlite, snapshotStore } from "../../adopt/snapshot.ts";
import { sqlitePath } from "../../board/open/open-store.ts";
import type { AddCommands } from "../program.ts";
import type { Session } from "../session.ts";
import { BulletinError } from "../../common/errors.ts";
import { nameDamaged } from "../../text/damage.ts";

const isFolder = (path: string): boolean =>
  /[\\/]$/.test(path) || (existsSync(path) && statSync(path).isDirectory());

async function restore(session: Session, file: string): Promise<void> {
  session.requireOperator("restore the board");
  const { restoreBoard } = await import("../../board/open/restore.ts");
  const { damaged, ...report } = await restoreBoard(session.board, resolve(file));
  const message = paragraphs(
    `Restored ${plural(report.count, "bulletin")} from ${report.from} to ${report.to}.`,
    report.replaced && `What it replaced is kept as ${report.replaced}.`,
    "Deliveries that were waiting at the backup will be sent again, and tokens that were revoked since are valid again.",
  );
  session.print(nameDamaged({ status: "ok", message, ...report }, damaged));
}

export const addBackup: AddCommands = (program, action) => {
  program
    .command("backup")
    .summary("take a consistent copy of the board")
    .description("Copy the board to one SQLite file, while it stays in use. It never overwrites a file.")
    .argument("[path]", "a new file, or a folder (default: backups in the mailroom)")
    .action(
      action(async (session, given: string | undefined) => {
        session.requireOperator("back the board up");
        const { home } = session.board;
        const source = sqlitePath(home);
        const inSqlite = session.board.settings().database === null;
        // Opening the board would make an empty one, and a scheduled backup of that would look like success.
        if (inSqlite && !existsSync(source)) {
          throw new BulletinError(
            "no_board",
            `There is no board at ${source}. Check --home and BULLETIN_HOME.`,
          );
        }
        const name = backupName("bulletins", Date.now());
        const path =
          given && !isFolder(given) ? resolve(given) : resolve(join(given || backupFolder(home), name));
        await (inSqlite ? snapshotSqlite(source, path) : snapshotStore(session.board.store, path));
        session.print({ status: "ok", message: `Backed up to ${path}`, path, bytes: statSync(path).size });
      }),
    );

  program
    .command("restore")
    .summary("put a backup in the board's place")
    .description(
      "Verify a backup and make it the board. It refuses while a worker runs, and keeps what it replaces.",
    )
    .argument("<file>", 'a file that "bulletin backup" wrote')
    .action(action(restore));
};
