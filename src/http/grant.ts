import { getConnInfo } from "@hono/node-server/conninfo";
import type { Context, MiddlewareHandler } from "hono";
import { tryDecode } from "hono/utils/url";
import type { Board } from "../board/board.ts";
import { call, reportFailure, type OperationName } from "../board/call.ts";
import type { Failure, Result } from "../board/operation.ts";
import { MINUTE_MS } from "../core/policy.ts";
import { findToken, type Grant } from "../store/tokens.ts";
import type { LongRequests } from "./long-requests.ts";
import { failure, reply } from "./reply.ts";

export interface Authorized {
  Variables: { grant: Grant };
}

/** Sent by an agent that is acting on a wake, so that what it posts counts as a child. */
export const CAUSE_HEADER = "Bulletin-Cause";

const unauthorized = (cause: string): Failure =>
  failure(
    "unauthorized",
    `${cause} Send "Authorization: Bearer TOKEN"; an operator makes one with "bulletin token create".`,
  );

const NOT_LIVE = "This token is unknown, expired or revoked.";

export const tokenOf = (c: Context): string =>
  /^bearer +(\S+)$/i.exec(c.req.header("authorization") ?? "")?.[1] ?? "";

/** Counts by the minute, and gives the seconds left of it to a caller who is over. */
function rateCounter(perMinute: number): (caller: string, nowMs: number) => number {
  const counts = new Map<string, number>();
  let minute = 0;
  return (caller, nowMs) => {
    if (minute !== Math.floor(nowMs / MINUTE_MS)) counts.clear();
    minute = Math.floor(nowMs / MINUTE_MS);
    const count = (counts.get(caller) ?? 0) + 1;
    counts.set(caller, count);
    return count > perMinute ? Math.ceil((MINUTE_MS - (nowMs % MINUTE_MS)) / 1000) : 0;
  };
}

/** The token is looked up on every request, so a revocation by any process holds at once. */
export function requireToken(board: Board, perMinute: number): MiddlewareHandler<Authorized> {
  const secondsToWait = rateCounter(perMinute);
  return async (c, next) => {
    const token = tokenOf(c);
    const { grant, nowMs } = await board.store.read(async (tx) => ({
      grant: await findToken(tx, token),
      nowMs: tx.nowMs,
    }));
    if (grant) c.set("grant", grant);
    // Callers without a token are counted by address, so they cannot use up a token's limit.
    const seconds = secondsToWait(grant?.id ?? `from ${getConnInfo(c).remote.address}`, nowMs);
    if (seconds > 0) {
      c.header("Retry-After", String(seconds));
      const limit = `The limit is ${perMinute} requests a minute (--rate-limit).`;
      return reply(c, failure("rate_limited", `${limit} Try again in ${seconds} s.`));
    }
    return grant ? next() : reply(c, unauthorized(token ? NOT_LIVE : "This request has no token."));
  };
}

/** Runs an operation as the token's holder. `client` aborts when the caller stops listening. */
export async function callAsHolder(
  board: Board,
  longRequests: LongRequests,
  c: Context<Authorized>,
  name: OperationName,
  args: unknown,
  client: AbortSignal,
): Promise<Result> {
  const { id, actor } = c.get("grant");
  // The id is percent-encoded, because it can hold characters that a header cannot.
  const cause = c.req.header(CAUSE_HEADER);
  // Our own command says so when an assistant runs it with an operator's token.
  const isOverheard = actor.kind === "operator" && c.req.header("Bulletin-Overheard") !== undefined;
  const caller = { actor, causeId: cause && tryDecode(cause, decodeURIComponent), isOverheard };
  if (name !== "wait") return call(board, name, args, caller);
  try {
    const { signal, release } = longRequests.begin(id, client);
    const result = await call(board, name, args, { ...caller, signal }).finally(release);
    // The token may have expired or been revoked during the wait.
    return (await board.store.read((tx) => findToken(tx, tokenOf(c)))) ? result : unauthorized(NOT_LIVE);
  } catch (error) {
    return reportFailure(board, error);
  }
}
