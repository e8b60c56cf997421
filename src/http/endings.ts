/** Ends waits and streams when their client leaves or the server stops. */
export interface Endings {
  during<Value>(client: AbortSignal, work: (signal: AbortSignal) => Promise<Value>): Promise<Value>;
  endAll(): void;
}

// Not AbortSignal.any: on Node 20 it leaks a record for each request on the signal that outlives them.
export function createEndings(): Endings {
  const open = new Set<() => void>();
  let ended = false;
  return {
    async during(client, work) {
      const controller = new AbortController();
      const end = (): void => controller.abort();
      if (ended || client.aborted) end();
      client.addEventListener("abort", end);
      open.add(end);
      try {
        return await work(controller.signal);
      } finally {
        open.delete(end);
        client.removeEventListener("abort", end);
      }
    },
    endAll() {
      ended = true;
      for (const end of open) end();
    },
  };
}
