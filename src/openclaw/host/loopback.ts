import { request as httpRequest, type IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { BulletinError } from "../../common/errors.ts";
import type { HostConfig } from "./host.ts";

export interface LoopbackRequest {
  path: string;
  body: object;
  headers?: Record<string, string>;
  signal: AbortSignal;
}

export type Loopback = (request: LoopbackRequest) => Promise<{ status: number; body: string }>;

/** Posts to the gateway that this plugin runs in. `spareToken` serves when the host reveals none. */
export async function openLoopback(config: HostConfig, spareToken: string | null): Promise<Loopback> {
  if (config.gateway?.tls?.enabled) {
    throw new BulletinError("wake_failed", "Waking over HTTP does not work while gateway.tls is enabled.");
  }
  const { resolveGatewayPort } = await import("openclaw/plugin-sdk/core");
  const { resolveGatewayAuth } = await import("openclaw/plugin-sdk/gateway-runtime");
  const auth = resolveGatewayAuth({ authConfig: config.gateway?.auth });
  const secret = (auth.mode === "password" ? auth.password : auth.token) ?? spareToken;
  const port = resolveGatewayPort(config);

  // The reply comes when the turn ends, and fetch() would give up on it after five minutes.
  return async ({ path, body, headers, signal }) => {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const authorization = secret ? { authorization: `Bearer ${secret}` } : {};
      const allHeaders = { "content-type": "application/json", ...authorization, ...headers };
      httpRequest(
        { host: "127.0.0.1", port, path, method: "POST", headers: allHeaders, agent: false, signal },
        resolve,
      )
        .on("error", reject)
        .end(JSON.stringify(body));
    });
    return { status: response.statusCode ?? 0, body: await text(response) };
  };
}
