import { paragraphs, plural } from "../../account/phrases.ts";
import type { CopyReport, Database } from "../../board/open/copy.ts";
import type { AddCommands } from "../program.ts";
import type { Session } from "../session.ts";
import { SETTINGS_FILE } from "../../config/settings.ts";
import { BulletinError } from "../../common/errors.ts";
import type { Progress } from "../../store/copy/copy-board.ts";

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
