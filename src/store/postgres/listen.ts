import pg from "pg";
import type { Address } from "./address.ts";

const RECONNECT_MS = 1000;
const POLL_MS = 1000;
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

/** The driver has these, though its types leave them out. */
type Client = pg.Client & { processID: number; unref(): void };

/** A pooler gives its client a made-up process id, since the server process behind it can change. */
async function isPooled(client: Client): Promise<boolean> {
  const { rows } = await client.query<{ pid: number }>("select pg_backend_pid() as pid");
  return rows[0]?.pid !== client.processID;
}

/** Listens for commits by every store but `ownId`. The connection reconnects, and keeps no process alive. */
export function listen({ config, schema }: Address, ownId: string, onCommit: () => void): () => void {
  const stir = throttled(onCommit);
  let client: pg.Client;
  let retry: NodeJS.Timeout | undefined;
  let poll: NodeJS.Timeout | undefined;
  let stopped = false;

  async function subscribe(own: Client): Promise<void> {
    await own.connect();
    // In transaction mode, LISTEN would stay on a shared connection, which the next notification then breaks.
    if (await isPooled(own)) {
      if (!stopped) poll = setInterval(stir, POLL_MS).unref();
      return own.end();
    }
    await own.query(`listen "${schema}"`);
    if (stopped) return;
    own.unref();
    // Anything may have been committed while nobody listened.
    stir();
  }

  function connect(): void {
    const own = new pg.Client(config) as Client;
    client = own;
    // Nobody waits on this connection. The watchers' own reads report a fault.
    const drop = (): void => void own.end();
    own.on("error", drop);
    own.on("notification", ({ payload }) => payload === ownId || stir());
    own.once("end", () => {
      if (!stopped && !poll) retry = setTimeout(connect, RECONNECT_MS).unref();
    });
    subscribe(own).catch(drop);
  }

  connect();
  return () => {
    stopped = true;
    clearTimeout(retry);
    clearInterval(poll);
    void client.end();
  };
}
