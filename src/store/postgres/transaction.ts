import { createHash } from "node:crypto";
import { sql } from "kysely";
import type { Clock, Tx } from "../store.ts";
import type { Session } from "./session.ts";

export type Mode = "read" | "write";

const OPENING: Record<Mode, string[]> = {
  read: ["begin isolation level repeatable read read only"],
  write: [
    // Each statement must see what was committed while a lock was awaited, whatever the server's default.
    "begin isolation level read committed",
    // A frozen or lost client must lose its locks before other writers time out waiting for them.
    "set local idle_in_transaction_session_timeout = '20s'",
    "select set_config('synchronous_commit', 'on', true) where current_setting('synchronous_commit') = 'off'",
  ],
};

const NOW = "select floor(extract(epoch from clock_timestamp()) * 1000)::bigint as now";

const lockKey = (schema: string, name: string): bigint =>
  createHash("sha256").update(`bulletin-tools/${schema}/${name}`).digest().readBigInt64BE();

/** Every setting is local to the transaction, so a pooler may hand the connection on. */
export async function begin(session: Session, mode: Mode, schema: string, clock?: Clock): Promise<Tx> {
  async function timeAfter(...statements: string[]): Promise<number> {
    const [row] = await session.run<{ now: number }>(...statements, NOW);
    return clock ? clock() : Number(row?.now);
  }

  const held = new Set<string>();
  const tx: Tx = {
    db: session.db,
    engine: "postgres",
    nowMs: await timeAfter(
      ...OPENING[mode],
      `set local search_path = "${schema}"`,
      "set local lock_timeout = '30s'",
    ),
    async lock(name) {
      if (held.has(name)) return;
      const nowMs = await timeAfter(`select pg_advisory_xact_lock('${lockKey(schema, name)}'::bigint)`);
      held.add(name);
      // Whoever held the lock may have begun later, and a change must not be dated before the one it follows.
      // Once something is written the time stands, so that one change has one time.
      if (!session.changed) tx.nowMs = nowMs;
    },
    async hasTable(name) {
      // Not to_regclass, whose cache can miss a table that was made while a lock was awaited.
      const query = sql`select 1 from pg_tables where schemaname = ${schema} and tablename = ${name}`;
      return (await query.execute(session.db)).rows.length > 0;
    },
  };
  return tx;
}
