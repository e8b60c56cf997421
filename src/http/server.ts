import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, isIPv6, type Socket } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { Board } from "../board/board.ts";
import { BulletinError, messageOf } from "../common/errors.ts";
import { latestChangeId } from "../store/history.ts";
import { createApp } from "./app.ts";
import { createSignIn, dashboardRoutes } from "./dashboard.ts";
import { createHolds } from "./holds.ts";
import type { Log } from "./log.ts";

/** How long requests in hand get to finish at shutdown. */
const GRACE_MS = 5000;
const SWEEP_MS = 20;
/** Longer than most proxies keep a connection, so that we never close one that they are about to use. */
const KEEP_ALIVE_MS = 65_000;

export interface ServerOptions {
  board: Board;
  /** 0 takes any free port. */
  port: number;
  host?: string | undefined;
  allowedHosts?: string[] | undefined;
  rateLimit?: number | undefined;
  log?: Log;
}

export interface RunningServer {
  url: string;
  /** A link that signs one browser in to the dashboard as this operator. */
  signInLink(operatorId: string): string;
  /** Takes nothing new, ends waits and streams, and lets other requests finish. */
  close(): Promise<void>;
}

function formatUrl(host: string, port: number): string {
  const reachable = ["0.0.0.0", "::"].includes(host) ? "127.0.0.1" : host;
  return `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${port}`;
}

/** Serves the API, MCP and the dashboard. It delivers nothing. */
export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const { board, port, host = "127.0.0.1", allowedHosts = [], rateLimit = 6000, log = () => {} } = options;
  // Broken settings or a bad database should stop the start, not each request.
  await board.store.read((tx) => latestChangeId(tx));
  const holds = createHolds();
  const named = isIPv6(host) || /^[\d.]+$/.test(host) ? allowedHosts : [host, ...allowedHosts];
  const signIn = createSignIn(board);
  const open = [dashboardRoutes(), signIn.routes];
  const app = createApp({ board, allowedHosts: named, rateLimit, log, holds, open });
  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, listener).listen(port, host);
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => {
    sockets.add(socket);
    socket.once("close", () => sockets.delete(socket));
  });
  await once(server, "listening").catch((error: unknown) => {
    const cause = `Could not listen on ${host}, port ${port}: ${messageOf(error)}.`;
    throw new BulletinError("cannot_listen", `${cause} Choose another --port or --host.`);
  });
  const url = formatUrl(host, (server.address() as AddressInfo).port);

  return {
    url,
    signInLink: (operatorId) => signIn.link(url, operatorId),
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      holds.endAll();
      const sweep = setInterval(() => {
        server.closeIdleConnections();
        // Node does not count a connection as idle before its first request, and clients open spare ones.
        for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
      }, SWEEP_MS);
      const cutOff = setTimeout(() => server.closeAllConnections(), GRACE_MS);
      await closed;
      clearInterval(sweep);
      clearTimeout(cutOff);
    },
  };
}
