import { useEffect, useState } from "preact/hooks";
import type { OperationName } from "../board/call.ts";
import type { Failure } from "../board/operation.ts";
import { type Api, type Ok, pause, useConnection } from "./api.ts";

/** Failed deliveries and stopped workers make no event. */
const POLL_MS = 5000;
/** The least gap between two reads by one view, however busy the board is. */
const GAP_MS = 250;

/** Follows the board while the page is visible: a browser has only six connections for all of a site's tabs. */
export function followWhileVisible(api: Api, changed: () => void): () => void {
  let following = new AbortController();
  function restart(): void {
    following.abort();
    following = new AbortController();
    if (!document.hidden) void api.follow(changed, following.signal);
  }
  restart();
  const timer = setInterval(changed, POLL_MS);
  document.addEventListener("visibilitychange", restart);
  return () => {
    following.abort();
    clearInterval(timer);
    document.removeEventListener("visibilitychange", restart);
  };
}

export interface Query<Data> {
  /** The last good result, kept through a failure. */
  data?: Data | undefined;
  failure?: Failure | undefined;
}

interface Reading {
  /** False for a costly read, which then repeats only until it works. */
  live?: boolean;
  /** Whether the result for earlier arguments stays until the next one comes. */
  lingers?: boolean;
}

/** Runs a read, and again after each change. */
export function useQuery<Name extends OperationName>(
  name: Name,
  args: object = {},
  { live = true, lingers = false }: Reading = {},
): Query<Ok<Name>> {
  const { api, changes } = useConnection();
  const key = JSON.stringify([name, args]);
  const [state, setState] = useState<Query<Ok<Name>> & { key?: string }>({});

  useEffect(() => {
    let wanted = true;
    let reading = false;
    let again = false;
    async function read(): Promise<void> {
      again = true;
      if (reading) return;
      reading = true;
      while (again) {
        again = false;
        const result = await api.call(name, args);
        if (!wanted) return;
        if (result.status === "error")
          setState((old) => ({ ...((old.key === key || lingers) && old), key, failure: result }));
        else setState({ key, data: result as Ok<Name> });
        if (!live && result.status === "ok") return;
        await pause(GAP_MS);
      }
      reading = false;
    }
    const onChange = (): void => void read();
    changes.addEventListener("change", onChange);
    onChange();
    return () => {
      wanted = false;
      changes.removeEventListener("change", onChange);
    };
  }, [api, key]);

  return state.key === key || lingers ? state : {};
}
