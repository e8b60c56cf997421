import { type Context, Hono } from "hono";
import type { Board } from "../board/board.ts";
import type { OperationName } from "../board/call.ts";
import { operations } from "../board/operations/index.ts";
import { BulletinError } from "../common/errors.ts";
import { revokeToken } from "../store/tokens.ts";
import type { LongRequests } from "./long-requests.ts";
import { streamEvents } from "./events.ts";
import { type Authorized, callAsHolder } from "./grant.ts";
import { openApiDocument } from "./openapi.ts";
import { failure, reply } from "./reply.ts";

async function readBody(c: Context): Promise<unknown> {
  const bytes = await c.req.arrayBuffer();
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes).trim() || "{}");
  } catch {
    throw new BulletinError(
      "invalid_json",
      "The body is not JSON in UTF-8. Send the arguments as one object.",
    );
  }
}

const readQuery = (c: Context): object =>
  Object.fromEntries(
    Object.entries(c.req.queries()).map(([name, values]) => [name, values.length > 1 ? values : values[0]]),
  );

/** Everything under /api/v1. */
export function apiRoutes(
  board: Board,
  longRequests: LongRequests,
  onError: (error: unknown) => void,
): Hono<Authorized> {
  const api = new Hono<Authorized>();

  for (const name of Object.keys(operations) as OperationName[]) {
    const methods = operations[name].readOnly ? ["POST", "GET"] : ["POST"];
    api.all(`/${name}`, async (c) => {
      if (!methods.includes(c.req.method)) {
        c.header("Allow", methods.join(", "));
        return reply(c, failure("method_not_allowed", `Call ${name} with ${methods.join(" or ")}.`));
      }
      const inQuery = readQuery(c);
      if (c.req.method === "POST" && Object.keys(inQuery).length > 0)
        return reply(c, failure("invalid_argument", "A POST takes its arguments in the body, not the URL."));
      const args = c.req.method === "POST" ? await readBody(c) : inQuery;
      return reply(c, await callAsHolder(board, longRequests, c, name, args, c.req.raw.signal));
    });
  }

  api.get("/events", (c) => streamEvents(board, c, longRequests, onError));
  api.get("/openapi.json", async (c) => c.json(await openApiDocument()));
  api.get("/whoami", (c) => {
    const { kind, id } = c.get("grant").actor;
    return reply(c, { status: "ok", message: `You are the ${kind} ${id}.`, kind, id });
  });
  api.post("/sign-out", async (c) => {
    await board.store.write((tx) => revokeToken(tx, c.get("grant").id));
    return reply(c, { status: "ok", message: "This token is revoked." });
  });
  return api;
}
