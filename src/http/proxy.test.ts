import { describe, expect, it, onTestFinished } from "vitest";
import { outsideWakers } from "../agents/outside.ts";
import { couriersFor } from "../delivery/wake-courier.ts";
import { remoteCall } from "./client.ts";
import { receiver, SECRET, testServer } from "../../test/support/access.ts";
import { callerOf, testBoard } from "../../test/support/board.ts";
import { KEY, startModelServer } from "../../test/support/models/server.ts";
import { behindProxy } from "../../test/support/proxy.ts";

const YES = JSON.stringify({ position: "align", response: "Fine." });

/** Gives why the wake failed, or null. */
async function wake(ada) {
  const t = testBoard({ settings: { agents: { lead: {}, ada } } });
  const bulletinId = await t.post({ subscribers: ["ada"], protocol: "majority" });
  await t.worker(couriersFor(t.board, ...outsideWakers(t.board, {}))).drain();
  return (await t.ok("operator", "timeline", { bulletinId })).wakes[0].failure;
}

async function modelSeat(model) {
  const { url, close } = await startModelServer(() => ({ text: YES }));
  onTestFinished(close);
  return [url, (baseUrl) => wake({ model, baseUrl, apiKey: KEY })];
}

/** Each starts a server, and gives its address and a way to use it at another. */
const USERS = {
  "a model seat": () => modelSeat("anthropic/claude-opus-5"),
  "an Ollama seat": () => modelSeat("ollama/qwen3"),
  async "a webhook"() {
    const { url } = await receiver((_, response) => response.end(YES));
    return [url, (webhook) => wake({ webhook, secret: SECRET })];
  },
  async "the remote client"() {
    const t = await testServer();
    const token = await t.tokenFor("ada");
    async function list(url) {
      const result = await remoteCall({ url, token }, callerOf("ada"))("list", {});
      return result.status === "ok" ? null : result.message;
    }
    return [t.url, list];
  },
};

describe.each(Object.keys(USERS))("%s", (name) => {
  async function reach(env, password) {
    const [plain, use] = await USERS[name]();
    const { url, tunnels, target } = await behindProxy(plain, env, password);
    return { failure: await use(url), tunnels, target, plain, use };
  }

  it("goes through HTTPS_PROXY, but not to a plain http address", async () => {
    const { failure, tunnels, target, plain, use } = await reach();
    expect([failure, await use(plain), [...new Set(tunnels)]]).toEqual([null, null, [target]]);
  });

  it("goes direct to a host in NO_PROXY", async () => {
    expect(await reach({ NO_PROXY: "localhost, 127.0.0.1" })).toMatchObject({ failure: null, tunnels: [] });
  });

  it("still checks the server's certificate", async () => {
    expect((await reach({ NODE_TLS_REJECT_UNAUTHORIZED: "1" })).failure).toMatch(/self.signed/);
  });

  it.each(["s3cr3t", "s3cr3t#/"])("names the proxy, and not its wrong password %s", async (password) => {
    const { failure } = await reach({}, password);
    expect(failure).toContain("HTTPS_PROXY");
    expect(failure).not.toContain("s3cr3t");
  });
});
