import type { OperationName, ResultFor } from "../board/call.ts";
import type { Result } from "../board/operation.ts";
import { type Api, pause, request } from "./api.ts";
import { discardDrafts } from "./drafts.ts";
import { forgetTokens, listTokens } from "./token.ts";

const RECONNECT_MS = 1000;

const post = <Reply>(path: string, body: object, token?: string) =>
  request<Reply>(path, {
    method: "POST",
    headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) },
    body: JSON.stringify(body),
  });

export const redeem = async (code: string): Promise<Result<{ token: string }>> =>
  (await post<Result<{ token: string }>>("sign-in", { code })).result;

/** With fetch, because EventSource could carry the token only in its URL. */
async function listen(token: string, changed: () => void, signal: AbortSignal): Promise<void> {
  const { ok, body } = await fetch("api/v1/events", {
    headers: { authorization: `Bearer ${token}` },
    signal,
  });
  if (!ok || !body) return;
  const reader = body.getReader();
  // Views read the present state and not the events, so nothing missed while away has to be replayed.
  do changed();
  while (!(await reader.read()).done);
}

export function serverApi(token: string, signedOut: (why?: string) => void): Api {
  return {
    readOnly: false,
    async call<Name extends OperationName>(name: Name, args = {}) {
      const { httpStatus, result } = await post<ResultFor<Name>>(`api/v1/${name}`, args, token);
      if (httpStatus === 401) signedOut("Your sign-in has expired or was revoked.");
      return result;
    },
    async follow(changed, signal) {
      while (!signal.aborted) {
        // The reads that `changed` starts find and show whatever broke the stream.
        await listen(token, changed, signal).catch(() => undefined);
        if (!signal.aborted) changed();
        await pause(RECONNECT_MS);
      }
    },
    session: {
      async readName() {
        const headers = { authorization: `Bearer ${token}` };
        const { result } = await request<Result<{ id: string }>>("api/v1/whoami", { headers });
        return result.status === "ok" ? result.id : undefined;
      },
      async signOut() {
        const replies = await Promise.all(
          listTokens().map((each) => post<Result>("api/v1/sign-out", {}, each)),
        );
        // A token that is refused has already ended.
        const failed = replies.find(
          ({ httpStatus, result }) => result.status === "error" && httpStatus !== 401,
        );
        forgetTokens();
        discardDrafts();
        signedOut(
          failed && `This browser forgot its token, but could not revoke it. ${failed.result.message}`,
        );
      },
    },
  };
}
