import { BulletinError } from "../common/errors.ts";
import type { Store } from "./store.ts";

/**
 * A store that opens on first use, tries again after a failure, and moves when `locate` names another
 * database. A long-running process therefore outlives a bad disk or a change of settings.
 */
export function lazyStore<Place>(locate: () => Place, open: (place: Place) => Promise<Store>): Store {
  const listeners = new Set<() => void>();
  let current: { place: Place; opening: Promise<Store> } | undefined;
  let opened: Store | undefined;
  let unwatch: (() => void) | undefined;
  let closed = false;

  /** Watching may poll, so it runs only while someone listens. */
  function keepWatch(): void {
    if (listeners.size > 0) {
      unwatch ??= opened?.watch(() => listeners.forEach((listener) => listener()));
    } else {
      unwatch?.();
      unwatch = undefined;
    }
  }

  async function release(opening: Promise<Store> | undefined): Promise<void> {
    // A failure to open was already thrown to the caller who opened it.
    const store = await opening?.catch(() => undefined);
    unwatch?.();
    unwatch = opened = undefined;
    await store?.close();
  }

  async function replace(previous: Promise<Store> | undefined, place: Place): Promise<Store> {
    try {
      await release(previous);
      opened = await open(place);
      keepWatch();
      return opened;
    } catch (error) {
      if (current?.place === place) current = undefined;
      throw error;
    }
  }

  async function store(): Promise<Store> {
    if (closed)
      throw new BulletinError("board_closed", "This board has been closed. Open it again to use it.");
    const place = locate();
    if (!current || current.place !== place) current = { place, opening: replace(current?.opening, place) };
    return current.opening;
  }

  return {
    read: async (work) => (await store()).read(work),
    write: async (work) => (await store()).write(work),
    wipe: async () => (await store()).wipe?.(),
    watch(listener) {
      listeners.add(listener);
      keepWatch();
      return () => {
        listeners.delete(listener);
        keepWatch();
      };
    },
    async close() {
      if (closed) return;
      closed = true;
      await release(current?.opening);
    },
  };
}
