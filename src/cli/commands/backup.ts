import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { nameDamaged } from "../../account/directory.ts";
import { paragraphs, plural } from "../../account/phrases.ts";
import { backupFolder, backupName, snapshotSqlite, snapshotStore } from "../../adopt/snapshot.ts";
import type { CopyReport, Database } from "../../board/open/copy.ts";
import { sqlitePath } from "../../board/open/open-store.ts";
import { BulletinError } from "../../common/errors.ts";
import { SETTINGS_FILE } from "../../config/settings.ts";
import type { Progress } from "../../store/copy/copy-board.ts";
import type { AddCommands } from "../program.ts";
import type { Session } from "../session.ts";

interface Flags {
  to: string;
  from?: string;
  replace?: boolean;
}

/** What was typed is never echoed, since it may hold a password. */
function readDatabase(flag: string, typed: string, setting: Database): Database {
  const word = typed.trim();
  if (/^postgres(ql)?:\/\//i.test(word)) return word;
  if (/^sqlite$/i.test(word)) return null;
  if (!/^postgres(ql)?$/i.test(word))
    throw new BulletinError(
      "invalid_argument",
      `${flag} must be sqlite, postgres, or a URL that starts with postgres://.`,
    );
  if (setting !== null) return setting;
  throw new BulletinError(
    "invalid_argument",
    `No PostgreSQL database is set. Put its URL under "database" in ${SETTINGS_FILE}, or give the URL to ${flag}.`,
  );
}

/** A line for each tenth of a step, which suits a log as well as a terminal. */
function progressPrinter({ note }: Session): (progress: Progress) => void {
  let last = "";
  return ({ step, done, total }) => {
    const tenth = `${step} ${Math.floor((done / total) * 10)}`;
    if (tenth !== last) note(`${step}: ${done} of ${total} rows`);
    last = tenth;
  };
}

function nextStep(to: Database, inUse: boolean): string {
  if (inUse) return "The settings already name the copy. Start your gateways and servers again.";
  const edit = to === null ? 'remove "database" from' : 'set "database" to its URL in';
  return `To use the copy, ${edit} ${SETTINGS_FILE}, then start your gateways and servers again.`;
}

function describe({ from, to, rows, backup, alteredTexts }: CopyReport, next: string): string {
  const what = `${plural(rows.bulletins ?? 0, "bulletin")} and ${plural(rows.answers ?? 0, "answer")}`;
  return paragraphs(
    `Copied ${what} from ${from} to ${to}, and verified every row. The source is kept.`,
    alteredTexts > 0 &&
      `In ${plural(alteredTexts, "text")}, NUL became U+FFFD, since PostgreSQL cannot hold it.`,
    backup && `The board that it replaced is in ${backup}.`,
    next,
  );
}

async function copy(session: Session, flags: Flags): Promise<void> {
  session.requireOperator("copy the board");
  const { board } = session;
  const { copyDatabase, nameOf } = await import("../../board/open/copy.ts");
  const { database } = board.settings();
  const to = readDatabase("--to", flags.to, database);
  const inUse = nameOf(board, to) === nameOf(board, database);
  const otherEngine = to === null ? "postgres" : "sqlite";
  const typedFrom = flags.from ?? (inUse ? otherEngine : null);
  const from = typedFrom === null ? database : readDatabase("--from", typedFrom, database);
  const replace = flags.replace ?? false;
  const report = await copyDatabase(board, { from, to, replace, onProgress: progressPrinter(session) });
  session.print({ status: "ok", message: describe(report, nextStep(to, inUse)), ...report });
}

export const addCopy: AddCommands = (program, action) =>
  program
    .command("copy")
    .description("copy the board from SQLite to PostgreSQL or back, and verify it")
    .requiredOption("--to <database>", 'sqlite, postgres (the "database" setting), or a PostgreSQL URL')
    .option("--from <database>", "the same choices (default: the board in use, or else the other engine)")
    .option("--replace", "back up a board that is already in the SQLite file, and replace it")
    .action(action(copy));

const isFolder = (path: string): boolean =>
  /[\\/]$/.test(path) || (existsSync(path) && statSync(path).isDirectory());

async function restore(session: Session, file: string): Promise<void> {
  session.requireOperator("restore the board");
  const { restoreBoard } = await import("../../board/open/restore.ts");
  const { damaged, ...report } = await restoreBoard(session.board, resolve(file));
  const message = paragraphs(
    `Restored ${plural(report.count, "bulletin")} from ${report.from} to ${report.to}.`,
    report.replaced && `What it replaced is kept as ${report.replaced}.`,
    "Deliveries that were waiting at the backup will be sent again. If the board that it replaced was lost or " +
      'damaged, tokens that were revoked since are valid again: check "bulletin token list".',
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
