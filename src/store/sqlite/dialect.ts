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
import type { Tables } from "../tables.ts";
import type { Database } from "./driver.ts";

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
export function queryBuilderFor(database: Database): Kysely<Tables> {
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
