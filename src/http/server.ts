import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, isIPv6, type Socket } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { compress } from "hono/compress";
import type { Board } from "../board/board.ts";
import { BulletinError, messageOf } from "../common/errors.ts";
import { DAY_MS, MINUTE_MS } from "../core/policy.ts";
import { latestChangeId } from "../store/history.ts";
import { createToken } from "../store/tokens.ts";
import { createApp } from "./app.ts";
import { dashboardAsset, dashboardPage } from "./dashboard-files.ts";
import { trackLongRequests } from "./long-requests.ts";
import type { Log } from "./log.ts";
import { failure, reply } from "./reply.ts";

/** The page itself, which holds no data and so needs no token. */
function dashboardRoutes(): Hono {
  return new Hono()
    .get("/", (c) => {
      const { body, headers } = dashboardPage();
      return c.body(body, 200, headers);
    })
    .get("/assets/:name", compress(), async (c) => {
      const file = await dashboardAsset(c.req.param("name"));
      return file ? c.body(file.body, 200, file.headers) : c.notFound();
    });
}

const LINK_LIFE_MS = 15 * MINUTE_MS;
const TOKEN_LIFE_MS = 30 * DAY_MS;

const SPENT = failure(
  "unauthorized",
  'That sign-in link was already used, or is over 15 minutes old. Restart "bulletin serve" for another, or use a token.',
);

export interface SignIn {
  routes: Hono;
  link(origin: string, operatorId: string): string;
}

/** A link ends up in a terminal's log and a browser's history, so it holds a code that works once, and no token. */
function createSignIn(board: Board): SignIn {
  const codes = new Map<unknown, { operatorId: string; expiresAtMs: number }>();

  const routes = new Hono().post("/sign-in", async (c) => {
    const { code }: { code?: unknown } = Object(await c.req.json().catch(() => null));
    const invited = codes.get(code);
    codes.delete(code);
    if (!invited || invited.expiresAtMs <= Date.now()) return reply(c, SPENT);
    const actor = { kind: "operator", id: invited.operatorId } as const;
    const { token } = await board.store.write((tx) => createToken(tx, actor, TOKEN_LIFE_MS));
    c.header("Cache-Control", "no-store");
    return reply(c, { status: "ok", message: `Signed in as ${actor.id}.`, token });
  });

  return {
    routes,
    link(origin, operatorId) {
      const code = randomBytes(24).toString("base64url");
      codes.set(code, { operatorId, expiresAtMs: Date.now() + LINK_LIFE_MS });
      return `${origin}/#/sign-in?code=${code}`;
    },
  };
}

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
  const longRequests = trackLongRequests();
  const named = isIPv6(host) || /^[\d.]+$/.test(host) ? allowedHosts : [host, ...allowedHosts];
  const signIn = createSignIn(board);
  const open = [dashboardRoutes(), signIn.routes];
  const app = createApp({ board, allowedHosts: named, rateLimit, log, longRequests, open });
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
      longRequests.endAll();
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
