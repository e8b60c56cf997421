import pg from "pg";
import type { Address } from "./address.ts";

const RECONNECT_MS = 1000;
/** Each notification makes a worker read the board, so commits within this gap share one. */
const MIN_GAP_MS = 50;

/** Calls `action` at once, and then at most once a gap, always after the last request. */
function throttled(action: () => void): () => void {
  let resting = false;
  let wanted = false;
  return function request() {
    wanted = resting;
    if (resting) return;
    resting = true;
    setTimeout(() => {
      resting = false;
      if (wanted) request();
    }, MIN_GAP_MS).unref();
    action();
  };
}

/** Listens for commits by every store but `ownId`. The connection reconnects, and keeps no process alive. */
export function listen({ config, schema }: Address, ownId: string, onCommit: () => void): () => void {
  const stir = throttled(onCommit);
  let client: pg.Client;
  let retry: NodeJS.Timeout | undefined;
  let stopped = false;

  function connect(): void {
    // The driver has `unref`, which its pool uses; its types leave it out.
    const own = new pg.Client(config) as pg.Client & { unref(): void };
    client = own;
    // Nobody waits on this connection. The watchers' own reads report a fault.
    const drop = (): void => void own.end();
    own.on("error", drop);
    own.on("notification", ({ payload }) => payload === ownId || stir());
    own.once("end", () => {
      if (!stopped) retry = setTimeout(connect, RECONNECT_MS).unref();
    });
    own
      .connect()
      .then(() => own.query(`listen "${schema}"`))
      .then(() => {
        if (stopped) return;
        own.unref();
        // Anything may have been committed while nobody listened.
        stir();
      }, drop);
  }

  connect();
  return () => {
    stopped = true;
    clearTimeout(retry);
    void client.end();
  };
}
