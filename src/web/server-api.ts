import type { OperationName, ResultFor } from "../board/call.ts";
import type { Result } from "../board/operation.ts";
import { type Api, pause, request } from "./api.ts";
import { discardDrafts } from "./drafts.ts";

// The token is kept out of cookies, which go to every port of a host, and with requests that other sites start.
const TOKEN_KEY = "bulletin-token";
/** Tokens that a later sign-in took the place of. They still work, so signing out must revoke them too. */
const REPLACED_KEY = "bulletin-replaced-tokens";

/** The one sign-in that all of this browser's tabs share. */
export const readToken = (): string | null => localStorage.getItem(TOKEN_KEY);

const listTokens = (): string[] =>
  `${readToken() ?? ""} ${localStorage.getItem(REPLACED_KEY) ?? ""}`.split(" ").filter(Boolean);

export function keepToken(token: string): void {
  localStorage.setItem(REPLACED_KEY, [...new Set(listTokens())].filter((each) => each !== token).join(" "));
  localStorage.setItem(TOKEN_KEY, token);
}

/** A late refusal of an earlier token must not end the present sign-in. */
export function forgetToken(token: string): void {
  if (readToken() === token) localStorage.removeItem(TOKEN_KEY);
}

function forgetTokens(): void {
  for (const key of [TOKEN_KEY, REPLACED_KEY]) localStorage.removeItem(key);
}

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
      // A token that this browser has already given up, in any tab, did not expire.
      if (httpStatus === 401 && readToken() === token) signedOut("Your sign-in has expired or was revoked.");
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
        const tokens = listTokens();
        forgetTokens();
        discardDrafts();
        const replies = await Promise.all(tokens.map((each) => post<Result>("api/v1/sign-out", {}, each)));
        // A token that is refused has already ended.
        const failed = replies.find(
          ({ httpStatus, result }) => result.status === "error" && httpStatus !== 401,
        );
        signedOut(
          failed && `This browser forgot its token, but could not revoke it. ${failed.result.message}`,
        );
      },
    },
  };
}
