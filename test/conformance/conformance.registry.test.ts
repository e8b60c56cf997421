import { once } from "node:events";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { hostNode } from "../support/gateway/host.ts";
import { bearer, testServer } from "../support/access.ts";

const SUITE = join(import.meta.dirname, "node_modules/@modelcontextprotocol/conformance/dist/index.js");

/** The suite cannot send a token, so this adds one, and changes nothing else. */
async function withToken(url, token) {
  const proxy = createServer((incoming, outgoing) => {
    const options = { method: incoming.method, headers: { ...incoming.headers, ...bearer(token) } };
    const forwarded = request(url + incoming.url, options, (response) =>
      response.pipe(outgoing.writeHead(response.statusCode, response.headers)),
    );
    incoming.pipe(forwarded.on("error", () => outgoing.destroy()));
  }).listen(0, "127.0.0.1");
  await once(proxy, "listening");
  onTestFinished(() => proxy.close().closeAllConnections());
  return `http://127.0.0.1:${proxy.address().port}/mcp`;
}

// The other scenarios call the suite's own sample tools, or need sessions, resources, prompts, logging or completions.
it.each(["server-initialize", "ping", "tools-list", "dns-rebinding-protection"])(
  "passes %s",
  async (scenario) => {
    const t = await testServer();
    const url = await withToken(t.url, await t.tokenFor("ada"));
    // The suite needs a newer Node than the product does, so it runs on the host's.
    const { stdout } = await hostNode(t.home, [SUITE, "server", "--url", url, "--scenario", scenario]);
    expect(stdout).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed, 0 warnings/);
  },
);
