import { BulletinError } from "../common/errors.ts";

/** Each open wait or stream reads the board on every change, and the rate limit does not bound that work. */
const MAX_OPEN = 100;

/** A request that the server keeps open: a wait or a stream. */
export interface LongRequest {
  /** Aborts when its client leaves or the server stops. */
  signal: AbortSignal;
  release(): void;
}

export interface LongRequests {
  /** Throws `rate_limited` if the token has too many already. */
  begin(tokenId: string, client: AbortSignal): LongRequest;
  endAll(): void;
}

// This avoids AbortSignal.any: on Node 20 it leaks a record for each request on the signal that outlives them.
export function trackLongRequests(): LongRequests {
  const byToken = new Map<string, Set<() => void>>();
  let ended = false;
  return {
    begin(tokenId, client) {
      const open = byToken.get(tokenId) ?? new Set();
      if (open.size >= MAX_OPEN) {
        const limit = `A token may have ${MAX_OPEN} waits and streams open at once.`;
        throw new BulletinError("rate_limited", `${limit} Close some, or follow one stream instead.`);
      }
      const controller = new AbortController();
      const end = (): void => controller.abort();
      if (ended || client.aborted) end();
      client.addEventListener("abort", end);
      byToken.set(tokenId, open.add(end));
      return {
        signal: controller.signal,
        release() {
          client.removeEventListener("abort", end);
          if (open.delete(end) && open.size === 0) byToken.delete(tokenId);
        },
      };
    },
    endAll() {
      ended = true;
      for (const open of byToken.values()) for (const end of open) end();
    },
  };
}
