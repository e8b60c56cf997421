import type { Kysely } from "kysely";
import type { Tables } from "./tables.ts";

export type Engine = "sqlite" | "postgres";
export type Clock = () => number;

export interface Tx {
  db: Kysely<Tables>;
  engine: Engine;
  /** The store's clock when the transaction began, or got its last lock before it changed anything. */
  nowMs: number;
  /**
   * Waits until no other write holds `name`, and holds it to the end of this one.
   * Take them in this order: `post` or `wakes`, bulletins by rising key, `history`.
   */
  lock(name: string): Promise<void>;
  hasTable(name: string): Promise<boolean>;
}

/**
 * Work may be run again after a conflict, so it must do nothing but queries.
 * It must not start another transaction, nor wait on the network.
 */
export type Work<Result> = (tx: Tx) => Promise<Result>;

export interface Store {
  /** Sees one snapshot. */
  read<Result>(work: Work<Result>): Promise<Result>;
  /** Durable once it resolves; if `work` throws, nothing changes. */
  write<Result>(work: Work<Result>): Promise<Result>;
  /** Calls `listener` soon after any process commits. Returns the way to stop. */
  watch(listener: () => void): () => void;
  /** Clears what was deleted out of the database's files. Missing where those are a server's own. */
  wipe?(): Promise<void>;
  close(): Promise<void>;
}
