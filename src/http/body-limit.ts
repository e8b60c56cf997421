import type { Context, MiddlewareHandler } from "hono";
import { readUpTo } from "../common/read-up-to.ts";
import { failure, reply } from "./reply.ts";

/** The longest body and attachments fit, even if JSON spells each character as two `\u` escapes. */
export const MAX_BODY_BYTES = 5 * 1024 * 1024;

function tooLarge(c: Context): Response {
  // The rest of the body is not read, so the connection cannot be used again.
  c.header("Connection", "close");
  return reply(c, failure("body_too_large", "The request is over its limit of 5 MB. Send less."));
}

/**
 * Not Hono's own, which copies a request that gives no length: the Node adapter's requests can be
 * copied only if it may replace the global `Request` and `Response`, for every library in the process.
 */
export const bodyLimit: MiddlewareHandler = async (c, next) => {
  if (Number(c.req.header("content-length")) > MAX_BODY_BYTES) return tooLarge(c);
  if (!c.req.header("transfer-encoding") || !c.req.raw.body) return next();

  const { url, method, headers, signal, body } = c.req.raw;
  const bytes = await readUpTo(body.values({ preventCancel: true }), MAX_BODY_BYTES);
  if (!bytes) return tooLarge(c);
  c.req.raw = new Request(url, { method, headers, signal, body: bytes });
  return next();
};
