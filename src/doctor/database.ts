import { existsSync } from "node:fs";
import { sql } from "kysely";
import { findIdle } from "../adopt/idle.ts";
import { loadReport } from "../adopt/report.ts";
import { sqlitePath } from "../board/open-store.ts";
import type { Tx } from "../store/store.ts";
import { plural } from "../text/quote.ts";
import { error, type Finding, ok, warning } from "./finding.ts";

async function checkSoundness({ db, engine }: Tx, path: string): Promise<Finding> {
  if (engine === "sqlite") {
    const { rows } = await sql<{ quick_check: string }>`pragma quick_check(1)`.execute(db);
    const verdict = rows[0]?.quick_check;
    if (verdict !== "ok") {
      const fix = "Stop what uses it, move it aside and restore a backup.";
      return error("database", "database_corrupt", `${path} is damaged: ${verdict}`, fix);
    }
  }
  const { count } = await db
    .selectFrom("bulletins")
    .select(({ fn }) => fn.countAll<number>().as("count"))
    .executeTakeFirstOrThrow();
  const place = engine === "sqlite" ? `${path} is sound and` : "The PostgreSQL database is";
  const finding = ok("database", `${place} writable, and holds ${plural(count, "bulletin")}.`);
  if (engine === "sqlite" || count > 0 || !existsSync(path)) return finding;
  return warning(
    "database",
    "sqlite_left_behind",
    `The PostgreSQL database is empty, and ${path} is not being read.`,
    "If its history is wanted, run: bulletin copy --to postgres",
  );
}

async function checkAdoption(tx: Tx): Promise<Finding[]> {
  const report = await loadReport(tx);
  if (!report) return [];
  const idle = (await findIdle(tx)).length;
  const adopted = ok(
    "database",
    `Adopted ${plural(report.bulletinCount, "bulletin")} from the earlier plugin, with ` +
      `${plural(report.notes.length, "note")} on odd rows. See: bulletin adopted`,
  );
  if (idle === 0) return [adopted];
  const message = `Still open from the earlier plugin, with no deadline: ${plural(idle, "bulletin")}.`;
  return [
    adopted,
    warning(
      "database",
      "adopted_still_open",
      message,
      "Close the old ones: bulletin close-adopted --older-than 7d",
    ),
  ];
}

export const checkDatabase = async (tx: Tx, home: string): Promise<Finding[]> => [
  await checkSoundness(tx, sqlitePath(home)),
  ...(await checkAdoption(tx)),
];
