import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type CompiledQuery,
  type DatabaseConnection,
  DummyDriver,
  Kysely,
  type QueryResult,
  SqliteAdapter,
  SqliteIntrospector,
  SqliteQueryCompiler,
} from "kysely";
import { uptimeMs, yieldBeforeTransaction } from "../event-loop.ts";
import type { Clock, Store, Tx, Work } from "../store.ts";
import type { Tables } from "../tables.ts";
import { type Database, openDatabase } from "./driver.ts";
import { explain, isBusy } from "./errors.ts";
import { chooseJournal } from "./inspect.ts";

function connectionTo(database: Database): DatabaseConnection {
  return {
    async executeQuery<Row>({ sql, parameters, query }: CompiledQuery): Promise<QueryResult<Row>> {
      const statement = database.prepare(sql);
      const givesRows =
        query.kind === "SelectQueryNode" ||
        query.kind === "RawNode" ||
        ("returning" in query && query.returning);
      if (givesRows) return { rows: statement.all(...parameters) as Row[] };
      return { rows: [], numAffectedRows: BigInt(statement.run(...parameters).changes) };
    },
    streamQuery() {
      throw new Error("Read in pages: a stream would hold the only connection.");
    },
  };
}

/** Runs queries on one connection. The store begins and ends transactions itself. */
function queryBuilderFor(database: Database): Kysely<Tables> {
  const connection = connectionTo(database);
  return new Kysely<Tables>({
    dialect: {
      createAdapter: () => new SqliteAdapter(),
      createDriver: () => Object.assign(new DummyDriver(), { acquireConnection: async () => connection }),
      createIntrospector: (db) => new SqliteIntrospector(db),
      createQueryCompiler: () => new SqliteQueryCompiler(),
    },
  });
}

const BUSY_LIMIT_MS = 30_000;
const MAX_BUSY_GAP_MS = 50;
const WATCH_MS = 200;
const SQLITE_BUSY = 5;

/** SQLite's own busy timeout would block the gateway's event loop, so the waiting is done here. */
async function patiently<Result>(path: string, attempt: () => Promise<Result>): Promise<Result> {
  const giveUpAt = uptimeMs() + BUSY_LIMIT_MS;
  for (let gapMs = 2; ; gapMs = Math.min(gapMs * 2, MAX_BUSY_GAP_MS)) {
    try {
      return await attempt();
    } catch (error) {
      if (!isBusy(error) || uptimeMs() > giveUpAt) throw explain(error, path);
      await sleep(gapMs * Math.random());
    }
  }
}

async function connect(path: string): Promise<Database> {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const database = openDatabase(path);
  try {
    database.exec(chooseJournal(dirname(path)));
    // macOS flushes the drive's cache only with fullfsync; other systems ignore it.
    database.exec("pragma fullfsync = on");
    database.exec("pragma foreign_keys = on");
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

/** Another process's read keeps the -wal file in use. SQLite reports that as a result, and not as an error. */
function emptyLog(database: Database): void {
  if (database.prepare("pragma wal_checkpoint(truncate)").all()[0]?.busy)
    throw Object.assign(new Error("database is locked"), { errcode: SQLITE_BUSY });
}

export async function openSqlite(path: string, clock: Clock = Date.now): Promise<Store> {
  const database = await patiently(path, () => connect(path));
  const db = queryBuilderFor(database);
  const listeners = new Set<() => void>();
  let queue: Promise<unknown> = Promise.resolve();
  let watcher: NodeJS.Timeout | undefined;
  let dataVersion: unknown;

  /** There is one connection, so this process's transactions take turns. */
  function inTurn<Result>(step: () => Promise<Result>): Promise<Result> {
    const result = queue.then(step);
    queue = result.catch(() => undefined);
    return result;
  }

  const tools: Omit<Tx, "nowMs"> = {
    db,
    engine: "sqlite",
    // A write already has the whole database to itself.
    lock: () => Promise.resolve(),
    hasTable: async (name) =>
      database.prepare("select 1 from sqlite_schema where type = 'table' and name = ?").all(name).length > 0,
  };

  async function transact<Result>(begin: string, work: Work<Result>): Promise<Result> {
    await yieldBeforeTransaction();
    database.exec(begin);
    try {
      const result = await work({ ...tools, nowMs: clock() });
      database.exec("commit");
      return result;
    } finally {
      if (database.isTransaction) database.exec("rollback");
    }
  }

  function notify(): void {
    for (const listener of listeners) listener();
  }

  async function lookForOthersCommits(): Promise<void> {
    // A failed poll counts as a change, so that the listener's own read reports the fault.
    const seen = await inTurn(
      async () => database.prepare("pragma data_version").all()[0]?.data_version,
    ).catch(() => null);
    if (seen === dataVersion) return;
    dataVersion = seen;
    notify();
  }

  return {
    read: (work) => patiently(path, () => inTurn(() => transact("begin", work))),
    async write(work) {
      const result = await patiently(path, () => inTurn(() => transact("begin immediate", work)));
      notify();
      return result;
    },
    async wipe() {
      // Pages hold old text in their unused parts too, so only rewriting the file clears it all.
      await patiently(path, () => inTurn(async () => database.exec("vacuum")));
      await patiently(path, () => inTurn(async () => emptyLog(database)));
    },
    watch(listener) {
      listeners.add(listener);
      watcher ??= setInterval(() => void lookForOthersCommits(), WATCH_MS).unref();
      return () => {
        listeners.delete(listener);
        if (listeners.size > 0) return;
        clearInterval(watcher);
        watcher = undefined;
      };
    },
    close() {
      clearInterval(watcher);
      listeners.clear();
      return inTurn(async () => {
        try {
          // Node 20's driver really closes only once its statements are collected, and until then
          // would leave everything in the -wal file. With no busy timeout, this never waits.
          database.exec("pragma wal_checkpoint(truncate)");
        } catch {
          // A damaged file or a full disk: the -wal file keeps what was committed.
        }
        database.close();
      });
    },
  };
}
