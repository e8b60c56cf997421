import { createHash, randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import pg from "pg";
import { BulletinError } from "../../common/errors.ts";
import type { Clock, Store, Tx, Work } from "../store.ts";
import { type Address, readAddress } from "./address.ts";
import { commitUnknown, explain, isConflict, isDisconnection } from "./errors.ts";
import { listen } from "./listen.ts";
import { type Session, sessionOn } from "./session.ts";

type Mode = "read" | "write";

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
async function begin(session: Session, mode: Mode, schema: string, clock?: Clock): Promise<Tx> {
  async function timeAfter(...statements: string[]): Promise<number> {
    const [row] = await session.run<{ now: number }>(...statements, NOW);
    return clock ? clock() : Number(row?.now);
  }

  const locked = new Set<string>();
  const tx: Tx = {
    db: session.db,
    engine: "postgres",
    nowMs: await timeAfter(
      ...OPENING[mode],
      `set local search_path = "${schema}"`,
      "set local lock_timeout = '30s'",
    ),
    async lock(name) {
      if (locked.has(name)) return;
      const nowMs = await timeAfter(`select pg_advisory_xact_lock('${lockKey(schema, name)}'::bigint)`);
      locked.add(name);
      // Whoever had the lock may have begun later, and a change must not be dated before the one it follows.
      // Once something is written the time stands, so that one change has one time.
      if (!session.changed) tx.nowMs = nowMs;
    },
    async hasTable(name) {
      // The query avoids to_regclass, whose cache can miss a table that was made while a lock was awaited.
      const query = sql`select 1 from pg_tables where schemaname = ${schema} and tablename = ${name}`;
      return (await query.execute(session.db)).rows.length > 0;
    },
  };
  return tx;
}

const POOL_SIZE = 8;
const QUEUE_LIMIT_MS = 60_000;
/** Enough to get past every pooled connection, when a restart has cut them all. */
const MAX_ATTEMPTS = POOL_SIZE + 2;
/** A deadlock takes the server a second to find. A silent server takes longer, and is not asked twice. */
const RETRY_WITHIN_MS = 40_000;

function poolFor({ config }: Address): pg.Pool {
  const pool = new pg.Pool({
    max: POOL_SIZE,
    allowExitOnIdle: true,
    // The pool would use one limit both for connecting and for waiting one's turn in a burst.
    connectionTimeoutMillis: QUEUE_LIMIT_MS,
    Client: class extends pg.Client {
      constructor() {
        super(config);
      }
    },
  });
  // An idle connection was cut. The pool has dropped it, and the next call makes another.
  return pool.on("error", () => undefined);
}

async function checkDatabase({ db }: Tx, { schema, name }: Address): Promise<{ hasSchema: boolean }> {
  const { rows } = await sql<{ encoding: string; found: number }>`
    select current_setting('server_encoding') as encoding,
      exists (select from pg_namespace where nspname = ${schema}) as found`.execute(db);
  if (rows[0]?.encoding === "UTF8") return { hasSchema: rows[0].found === 1 };
  throw new BulletinError(
    "database_refused",
    `The PostgreSQL database ${name} is in ${rows[0]?.encoding}, which cannot hold every text. ` +
      `Use one that was created with ENCODING 'UTF8'.`,
  );
}

async function prepareSchema(store: Store, address: Address): Promise<void> {
  // Looking first lets a user work in a schema that it could not have created.
  if ((await store.read((tx) => checkDatabase(tx, address))).hasSchema) return;
  await store.write(async (tx) => {
    await tx.lock("migrations");
    if ((await checkDatabase(tx, address)).hasSchema) return;
    await tx.db.schema.createSchema(address.schema).execute();
  });
}

/** Without a `clock`, time is the database's, so that every machine agrees on deadlines and leases. */
export async function openPostgres(url: string, clock?: Clock): Promise<Store> {
  const address = readAddress(url);
  const { schema, name } = address;
  const id = randomUUID();
  const pool = poolFor(address);
  const listeners = new Set<() => void>();
  const running = new Set<Promise<unknown>>();
  let stopListening: (() => void) | undefined;

  function notify(): void {
    for (const listener of listeners) listener();
  }

  async function commit(session: Session): Promise<void> {
    if (session.fault) throw session.fault;
    try {
      await session.run(...(session.changed ? [`notify "${schema}", '${id}'`] : []), "commit");
    } catch (error) {
      // The server may have committed before it failed, so the work must not be run again.
      if (session.changed) throw commitUnknown(error, name);
    }
  }

  async function transact<Result>(mode: Mode, work: Work<Result>): Promise<Result> {
    const giveUpAt = performance.now() + RETRY_WITHIN_MS;
    for (let attempt = 1; ; attempt += 1) {
      const session = sessionOn(await pool.connect().catch((error) => Promise.reject(explain(error, name))));
      try {
        const result = await work(await begin(session, mode, schema, clock));
        await commit(session);
        return result;
      } catch (error) {
        if (error === undefined || error !== session.fault) {
          // If this fails too, the connection is closed, which has the same effect.
          await session.run("rollback").catch(() => undefined);
          throw error;
        }
        const repeatable = isConflict(error) || isDisconnection(error);
        if (!repeatable || attempt === MAX_ATTEMPTS || performance.now() > giveUpAt)
          throw explain(error, name);
      } finally {
        await session.release();
      }
      await sleep(attempt * 10 * Math.random());
    }
  }

  function tracked<Result>(transaction: Promise<Result>): Promise<Result> {
    running.add(transaction);
    return transaction.finally(() => running.delete(transaction));
  }

  function stopWatching(): void {
    stopListening?.();
    stopListening = undefined;
  }

  const store: Store = {
    read: (work) => tracked(transact("read", work)),
    async write(work) {
      const result = await tracked(transact("write", work));
      notify();
      return result;
    },
    watch(listener) {
      listeners.add(listener);
      stopListening ??= listen(address, id, notify);
      return () => {
        listeners.delete(listener);
        if (listeners.size === 0) stopWatching();
      };
    },
    async close() {
      listeners.clear();
      stopWatching();
      // Finish running work first: `pool.end()` never answers callers that are still waiting for a connection.
      await Promise.allSettled(running);
      await pool.end();
    },
  };

  try {
    await prepareSchema(store, address);
    return store;
  } catch (error) {
    await store.close();
    throw error;
  }
}
