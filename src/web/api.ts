import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { OperationName, ResultFor } from "../board/call.ts";
import type { Failure } from "../board/operation.ts";
import type { FullBulletin } from "../board/operations/results.ts";

const POLL_MS = 2000;

/** The Control UI lets its frames send only GET, with a cookie that it keeps renewing. */
export function tabApi(key: string): Api {
  return {
    readOnly: true,
    async call<Name extends OperationName>(name: Name, args = {}) {
      const query = new URLSearchParams({ key, args: JSON.stringify(args) });
      const { result } = await request<ResultFor<Name>>(`read/${name}?${query}`, { credentials: "include" });
      // The gateway restarted, and a fresh page carries its new key.
      if (result.status === "error" && result.code === "stale_page") location.reload();
      return result;
    },
    async follow(changed, signal) {
      for (await pause(POLL_MS); !signal.aborted; await pause(POLL_MS)) changed();
    },
  };
}

export type Ok<Name extends OperationName> = Exclude<ResultFor<Name>, Failure>;

/** The page's way to the board: the HTTP API, or the gateway's read-only route. */
export interface Api {
  readOnly: boolean;
  /** Never throws: a network fault is an `error` result too. */
  call<Name extends OperationName>(name: Name, args?: object): Promise<ResultFor<Name>>;
  /** Calls `changed` whenever the board may have changed, until `signal` aborts. */
  follow(changed: () => void, signal: AbortSignal): Promise<void>;
  /** Missing where the gateway holds the sign-in. */
  session?: { readName(): Promise<string | undefined>; signOut(): Promise<void> };
}

const UNREACHABLE: Failure = {
  status: "error",
  code: "unreachable",
  message: "The server did not answer. Check that it is running.",
};

const REQUEST_MS = 60_000;

export async function request<Result>(url: string, init: RequestInit) {
  try {
    const response = await fetch(url, { ...init, signal: AbortSignal.timeout(REQUEST_MS) });
    const result = (await response.json()) as Result | Failure;
    // A proxy or the gateway may answer in the server's place.
    const isOurs = Object(result).status === "ok" || Object(result).status === "error";
    return { httpStatus: response.status, result: isOurs ? result : UNREACHABLE };
  } catch {
    return { httpStatus: 0, result: UNREACHABLE };
  }
}

/** What a `list` by id found. */
export const fullOf = ({ bulletins }: Ok<"list">): FullBulletin => bulletins[0] as FullBulletin;

export const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

export interface Connection {
  api: Api;
  /** Dispatches `change` when what is on the page should be read again. */
  changes: EventTarget;
  /** Reads everything again and says what was done. With a warning, that stays until it is dismissed. */
  report(done: string, warning?: string): void;
}

export const ConnectionContext = createContext<Connection | null>(null);

export function useConnection(): Connection {
  const connection = useContext(ConnectionContext);
  if (!connection) throw new Error("A view was rendered outside the app.");
  return connection;
}
