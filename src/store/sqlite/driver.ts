import { createRequire } from "node:module";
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

function loadDriver(): Driver {
  // Before Node 24, the built-in module prints a warning and may lack FTS5.
  const name = Number.parseInt(process.versions.node) >= 24 ? "node:sqlite" : "@photostructure/sqlite";
  try {
    return createRequire(import.meta.url)(name) as Driver;
  } catch (cause) {
    throw new BulletinError(
      "sqlite_unavailable",
      `SQLite (${name}) did not load on Node ${process.versions.node}. ` +
        `Use Node 24, or install again with optional dependencies.`,
      { cause },
    );
  }
}

export const openDatabase = (path: string, readOnly = false): Database =>
  new (loadDriver().DatabaseSync)(path, { readOnly });
