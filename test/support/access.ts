import { readFileSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { onTestFinished } from "vitest";
import { startServer } from "../../src/http/server.ts";
import { createToken, revokeToken } from "../../src/store/tokens.ts";
import { callerOf, tempDir, testBoard } from "./board.ts";

export const bearer = (token) => (token ? { authorization: `Bearer ${token}` } : {});

/** A test board behind a real server on a loopback port. */
export async function testServer({ server: serverOptions = {}, ...options } = {}) {
  const t = testBoard(options);
  const logged = [];
  const log = (level, message, facts) => logged.push({ level, message, ...facts });
  const server = await startServer({ board: t.board, port: 0, log, ...serverOptions });
  onTestFinished(() => server.close());
  const mint = (who, lifeMs) => t.board.store.write((tx) => createToken(tx, callerOf(who).actor, lifeMs));

  async function api(token, name, args = {}, init = {}) {
    const response = await fetch(`${server.url}/api/v1/${name}`, {
      method: "POST",
      body: init.method === "GET" ? undefined : JSON.stringify(args),
      ...init,
      headers: { ...bearer(token), ...init.headers },
    });
    return { http: response.status, headers: response.headers, ...(await response.json()) };
  }

  return {
    ...t,
    server,
    url: server.url,
    logged,
    api,
    mint,
    tokenFor: async (who) => (await mint(who)).token,
    revoke: (id) => t.board.store.write((tx) => revokeToken(tx, id)),
  };
}

/** A request with headers that `fetch` will not set. */
export async function rawRequest(url, { body = undefined, ...options } = {}) {
  const [response] = await once(request(url, options).end(body), "response");
  return { http: response.statusCode, body: await text(response) };
}

/** Follows the event stream. `ended` resolves when the server closes it. */
export async function listen(url, token, headers = {}, query = "") {
  const leaving = new AbortController();
  onTestFinished(() => leaving.abort());
  const response = await fetch(`${url}/api/v1/events${query}`, {
    headers: { ...bearer(token), ...headers },
    signal: leaving.signal,
  });
  let heard = "";
  const ended = (async () => {
    for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) heard += chunk;
  })().catch(() => undefined);
  const changes = () =>
    [...heard.matchAll(/^event: change\ndata: (.*)\nid: (\d+)\n\n/gm)].map(([, data, id]) => ({
      id,
      ...JSON.parse(data),
    }));
  return { response, ended, changes, heard: () => heard };
}

export async function mcpClient(transport, options = {}) {
  const client = new Client({ name: "test", version: "1.0.0" }, options);
  await client.connect(transport);
  onTestFinished(() => client.close());
  return client;
}

export const httpTransport = (url, token) =>
  new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit: { headers: bearer(token) } });

/** A webhook receiver. `handle` gets each request, its body read, and the response. */
export async function receiver(handle = (_request, response) => response.writeHead(204).end()) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const body = await text(incoming);
    const seen = { path: incoming.url, headers: incoming.headers, body, json: () => JSON.parse(body) };
    requests.push(seen);
    await handle(seen, response);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}

/** A command agent that runs `source`, with `fs` in scope. */
export const script = (source, ...args) => ({ command: [process.execPath, "-e", source, ...args] });

export const printing = (answer) => script(`console.log(${JSON.stringify(JSON.stringify(answer))})`);

/** A mailroom on the real clock. */
export function mailroom(settings = {}) {
  const home = tempDir();
  writeFileSync(join(home, "bulletin-config.json"), JSON.stringify(settings));
  return home;
}

export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    // In a container, nothing may be there to reap an orphan.
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

export const PATIENT = { timeout: 30_000 };
export const SECRET = `whsec_${Buffer.from("a key that only the tests know").toString("base64")}`;
