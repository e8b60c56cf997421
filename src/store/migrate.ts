import { sql } from "kysely";
import { BulletinError } from "../common/errors.ts";
import { createBoard } from "./migrations/001-board.ts";
import { addHearing } from "./migrations/002-hearing.ts";
import { addPrivacy } from "./migrations/003-privacy.ts";
import type { Store, Tx } from "./store.ts";

/** Another machine may upgrade the database under a running process, which must then stop writing to it. */
export const guardFormat = (store: Store): Store => ({
  ...store,
  write: (work) =>
    store.write(async (tx) => {
      const newer = tx.db.selectFrom("migrations").select("version").where("version", ">", FORMAT_VERSION);
      if (await newer.executeTakeFirst()) await readFormatVersion(tx);
      return work(tx);
    }),
});

/** Append only: a released migration never changes. */
const MIGRATIONS: ((tx: Tx) => Promise<void>)[] = [createBoard, addHearing, addPrivacy];

export const FORMAT_VERSION = MIGRATIONS.length;

/** The database's format version, 0 if it has none of our tables. Refuses one from a newer release. */
export async function readFormatVersion(tx: Tx): Promise<number> {
  if (!(await tx.hasTable("migrations"))) return 0;
  const versions = await tx.db.selectFrom("migrations").select("version").execute();
  const version = Math.max(0, ...versions.map((row) => row.version));
  if (version <= FORMAT_VERSION) return version;
  throw new BulletinError(
    "database_too_new",
    `The database is in format ${version}, from a newer release of bulletin-tools; this one reads up to ` +
      `format ${FORMAT_VERSION}. It was left untouched. Upgrade bulletin-tools here.`,
  );
}

export async function applyMigrations(tx: Tx): Promise<void> {
  await tx.lock("migrations");
  // Read again under the lock: another process may have got there first.
  const applied = await readFormatVersion(tx);
  await sql`create table if not exists migrations (version integer primary key, applied_at bigint not null)`.execute(
    tx.db,
  );
  for (const [index, migration] of MIGRATIONS.entries()) {
    if (index < applied) continue;
    await migration(tx);
    await tx.db
      .insertInto("migrations")
      .values({ version: index + 1, applied_at: tx.nowMs })
      .execute();
  }
}
