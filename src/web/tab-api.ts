import type { OperationName, ResultFor } from "../board/call.ts";
import { type Api, pause, request } from "./api.ts";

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
