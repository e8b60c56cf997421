import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { BulletinError } from "../../common/errors.ts";

/** The part of `node:sqlite` that is used here. `@photostructure/sqlite` has the same shape. */
export interface Statement {
  all(...parameters: unknown[]): Record<string, unknown>[];
  run(...parameters: unknown[]): { changes: number | bigint };
}

export interface Database {
  prepare(sql: string): Statement;
  exec(sql: string): void;
  close(): void;
  readonly isTransaction: boolean;
}

interface Driver {
  DatabaseSync: new (path: string, options: { readOnly: boolean }) => Database;
}

/** Lists of values make a new statement for each length, so the cache needs a bound. */
const MAX_STATEMENTS = 300;

/**
 * Before Node 24, the built-in module prints a warning and may lack FTS5. Before 3.51.3, which came with
 * Node 24.15, SQLite can corrupt a database when one process resets the WAL while another writes.
 */
export const chooseDriver = ({ node, sqlite = "0" }: { node: string; sqlite?: string }): string =>
  Number.parseInt(node) >= 24 && sqlite.localeCompare("3.51.3", "en", { numeric: true }) >= 0
    ? "node:sqlite"
    : "@photostructure/sqlite";

function loadDriver(): Driver {
  const name = chooseDriver(process.versions);
  try {
    const require = createRequire(import.meta.filename);
    // Required by name, a package with `exports` loads Node's resolver for ES modules, which takes 3 ms.
    const folders = require.resolve.paths(name)?.map((parent) => join(parent, name));
    return require(folders?.find(existsSync) ?? name) as Driver;
  } catch (cause) {
    throw new BulletinError(
      "sqlite_unavailable",
      `SQLite (${name}) did not load on Node ${process.versions.node}. ` +
        `Use Node 24.15 or later, or install again with optional dependencies.`,
      { cause },
    );
  }
}

export function openDatabase(path: string, readOnly = false): Database {
  const database = new (loadDriver().DatabaseSync)(path, { readOnly });
  const statements = new Map<string, Statement>();
  return {
    prepare(sql) {
      let statement = statements.get(sql);
      if (!statement) {
        if (statements.size >= MAX_STATEMENTS) statements.clear();
        statement = database.prepare(sql);
        statements.set(sql, statement);
      }
      return statement;
    },
    exec: (sql) => database.exec(sql),
    close() {
      // `@photostructure/sqlite` cannot finalize a statement, and keeps the files open until all are collected.
      statements.clear();
      database.close();
    },
    get isTransaction() {
      return database.isTransaction;
    },
  };
}
