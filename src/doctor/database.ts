import { existsSync } from "node:fs";
import { plural } from "../account/phrases.ts";
import { sqlitePath } from "../board/open/open-store.ts";
import { findIdle, loadReport } from "../store/adoption.ts";
import { countRows } from "../store/copy/rows.ts";
import { findAllDamaged, runQuickCheck } from "../store/damage.ts";
import { findSharedMount } from "../store/sqlite/inspect.ts";
import type { Tx } from "../store/store.ts";
import { error, type Finding, ok, some, warning } from "./finding.ts";

async function checkSoundness(tx: Tx, path: string): Promise<Finding> {
  const { engine } = tx;
  const verdict = engine === "sqlite" ? await runQuickCheck(tx) : "ok";
  if (verdict !== "ok") {
    const fix = "Stop what uses it, and restore a backup: bulletin restore FILE";
    return error("database", "database_corrupt", `${path} is damaged: ${verdict}`, fix);
  }
  const count = await countRows(tx, "bulletins");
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

function checkMount({ engine }: Tx, path: string): Finding[] {
  const mount = engine === "sqlite" && findSharedMount(path);
  if (!mount) return [];
  const message = `${path} is on a shared mount (${mount}), so it does without WAL, and opening it from the mount's other side can damage it.`;
  const fix = "Keep the mailroom on a local disk or a Docker volume, or use PostgreSQL.";
  return [warning("database", "shared_mount", message, fix)];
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

async function checkBulletins(tx: Tx): Promise<Finding[]> {
  const damaged = await findAllDamaged(tx);
  return [...new Set(damaged.map(({ table }) => table))].map((table) => {
    const ids = damaged.filter((each) => each.table === table).map(({ id }) => id);
    return error(
      "database",
      "bulletin_damaged",
      `${plural(ids.length, "bulletin")} cannot be read from the table "${table}": ${some(ids)}.`,
      "Repair those rows, or put a backup in the board's place: bulletin restore FILE",
    );
  });
}

export async function checkDatabase(tx: Tx, home: string): Promise<Finding[]> {
  const soundness = await checkSoundness(tx, sqlitePath(home));
  const bulletins = soundness.level === "error" ? [] : await checkBulletins(tx);
  return [soundness, ...checkMount(tx, sqlitePath(home)), ...bulletins, ...(await checkAdoption(tx))];
}
