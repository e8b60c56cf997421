import { getProxyForUrl } from "proxy-from-env";
import { ChatError } from "./failure.ts";

/**
 * The proxy that `HTTPS_PROXY` and `NO_PROXY` choose for an API. None of the platforms' libraries reads them.
 * A plain `http:` address is a server of one's own, and a proxy could read the token on the way to it.
 */
export function findProxy(apiUrl: string): string | null {
  const proxy = /^https:/i.test(apiUrl) ? getProxyForUrl(apiUrl) : "";
  if (!/^https?:/i.test(proxy)) return null;
  if (URL.canParse(proxy)) return proxy;
  // The value is left out, because it can hold a password.
  throw new ChatError({ kind: "retry", cause: "HTTPS_PROXY is not a URL such as http://proxy:3128" });
}
