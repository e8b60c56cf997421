import {
  type CompiledQuery,
  type DatabaseConnection,
  DummyDriver,
  Kysely,
  PostgresAdapter,
  PostgresIntrospector,
  PostgresQueryCompiler,
  type QueryResult,
} from "kysely";
import type pg from "pg";
import type { Tables } from "../tables.ts";

/** PostgreSQL's text cannot hold NUL. Callers' text is refused earlier; this is for a program's output. */
export const storable = (value: unknown): unknown =>
  typeof value === "string" ? value.replaceAll("\0", "\ufffd") : value;

/** One transaction's use of a pooled connection. */
export interface Session {
  db: Kysely<Tables>;
  /** Sends several statements in one round trip, and gives the rows of the last. */
  run<Row>(...statements: string[]): Promise<Row[]>;
  /** Whether any query through `db` has changed something. */
  readonly changed: boolean;
  /** The driver's first error. It dooms the transaction, even if the work caught it. */
  readonly fault: unknown;
  release(): Promise<void>;
}

function queryBuilderFor(connection: DatabaseConnection): Kysely<Tables> {
  return new Kysely<Tables>({
    dialect: {
      createAdapter: () => new PostgresAdapter(),
      createDriver: () => Object.assign(new DummyDriver(), { acquireConnection: async () => connection }),
      createIntrospector: (db) => new PostgresIntrospector(db),
      createQueryCompiler: () => new PostgresQueryCompiler(),
    },
  });
}

export function sessionOn(client: pg.PoolClient): Session {
  let queue: Promise<unknown> = Promise.resolve();
  let changed = false;
  let fault: unknown;
  let released = false;
  // Without a listener, losing the connection between two queries would end the process.
  const noteFault = (error: unknown): void => void (fault ??= error);
  client.on("error", noteFault);

  function send(sql: string, values: unknown[] = []): Promise<pg.QueryResult> {
    if (released) throw new Error("This transaction has ended.");
    const result = queue
      .then(() => (fault ? Promise.reject(fault) : client.query(sql, values)))
      .catch((error: unknown) => Promise.reject((fault ??= error)));
    queue = result.catch(noteFault);
    return result;
  }

  const db = queryBuilderFor({
    async executeQuery<Row>({ sql, parameters }: CompiledQuery): Promise<QueryResult<Row>> {
      const { command, rowCount, rows } = await send(sql, parameters.map(storable));
      if (command === "SELECT") return { rows: rows as Row[] };
      changed ||= rowCount !== 0;
      return { rows: rows as Row[], numAffectedRows: BigInt(rowCount ?? 0) };
    },
    streamQuery() {
      throw new Error("Read in pages, as SQLite needs.");
    },
  });

  return {
    db,
    run: async (...statements) => [await send(statements.join("; "))].flat().at(-1)?.rows ?? [],
    get changed() {
      return changed;
    },
    get fault() {
      return fault;
    },
    async release() {
      released = true;
      await queue;
      client.off("error", noteFault);
      // Closing undoes the transaction, and after a failover leaves a server that is now read-only.
      client.release(fault !== undefined);
    },
  };
}
