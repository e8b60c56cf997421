import { randomBytes } from "node:crypto";
import { Hono } from "hono";
import { compress } from "hono/compress";
import type { Board } from "../board/board.ts";
import { DAY_MS, MINUTE_MS } from "../core/policy.ts";
import { createToken } from "../store/tokens.ts";
import { dashboardAsset, dashboardPage } from "./dashboard-files.ts";
import { failure, reply } from "./reply.ts";

/** The page itself, which holds no data and so needs no token. */
export function dashboardRoutes(): Hono {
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
export function createSignIn(board: Board): SignIn {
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
