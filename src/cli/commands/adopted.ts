import { paragraphs, plural } from "../../account/phrases.ts";
import { closeIdle } from "../../adopt/idle.ts";
import { findIdle, loadReport } from "../../store/adoption.ts";
import { duration, millisecondsOf } from "../../board/arguments/fields.ts";
import type { AddCommands } from "../program.ts";
import { oneLine } from "../render/words.ts";
import type { Session } from "../session.ts";
import { declareAccess } from "../declare-command.ts";

const SHOWN_OF_ORIGINAL = 200;

async function showReport(session: Session): Promise<void> {
  session.requireOperator("read the adoption report");
  const { report, idle } = await session.board.store.read(async (tx) => ({
    report: await loadReport(tx),
    idle: (await findIdle(tx)).map(({ id }) => id),
  }));
  if (!report) {
    const message = `Nothing was adopted: ${session.board.home} held nothing of the earlier plugin's.`;
    return session.print({ status: "ok", message, bulletinCount: 0, answerCount: 0, notes: [], idle });
  }
  const message =
    `Adopted ${plural(report.bulletinCount, "bulletin")} and ${plural(report.answerCount, "answer")} ` +
    `at ${report.adoptedAt}.${report.backup ? ` The earlier database is kept as ${report.backup}` : ""}`;
  session.print({ status: "ok", message, ...report, idle }, (result, paint) =>
    paragraphs(
      result.message,
      idle.length > 0 &&
        `Open with no deadline: ${plural(idle.length, "bulletin")}. To close them, see: bulletin close-adopted --help`,
      result.notes.length > 0 && paint("bold", "Odd rows (--json gives each in full)"),
      ...result.notes.map(
        ({ bulletinId, note, original }) =>
          `${oneLine(bulletinId === null ? note : `${bulletinId}: ${note}`)}\n` +
          `  ${paint("dim", original.length > SHOWN_OF_ORIGINAL ? `${original.slice(0, SHOWN_OF_ORIGINAL)}…` : original)}`,
      ),
    ),
  );
}

async function close(
  session: Session,
  { olderThan, dryRun = false }: { olderThan?: string; dryRun?: boolean },
) {
  session.requireOperator("close bulletins in bulk");
  const ageMs =
    olderThan === undefined ? undefined : millisecondsOf(duration("").read(olderThan, "--older-than"));
  const bulletinIds = await session.board.store.write(async (tx) => {
    const postedByMs = ageMs === undefined ? undefined : tx.nowMs - ageMs;
    if (dryRun) return (await findIdle(tx, postedByMs)).map(({ id }) => id);
    return closeIdle(tx, session.caller.actor, postedByMs);
  });
  const message = `${dryRun ? "Would close" : "Closed"} ${plural(bulletinIds.length, "bulletin")} as stale.`;
  session.print({ status: "ok", message, dryRun, bulletinIds }, (result) =>
    [message, ...result.bulletinIds.map((id) => `  ${oneLine(id)}`)].join("\n"),
  );
}

export const addAdopted: AddCommands = (program, action) => {
  declareAccess(program.command("adopted"), "read")
    .description("show what was brought over from the earlier plugin")
    .action(action(showReport));
  program
    .command("close-adopted")
    .summary("close what the earlier plugin left open")
    .description(
      "Close, as stale, the bulletins that the earlier plugin left open and that have no deadline running. " +
        "Nobody is woken or told.",
    )
    .option("--older-than <duration>", "only those posted at least this long ago, such as 30d")
    .option("--dry-run", "list them and change nothing")
    .action(action(close));
};
