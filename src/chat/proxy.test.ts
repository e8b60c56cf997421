import { describe, expect, it, onTestFinished } from "vitest";
import { checkChat } from "./connect/check.ts";
import { settingsFrom } from "../../test/support/chat/settings.ts";
import { THREADED } from "../../test/support/chat/index.ts";
import { behindProxy } from "../../test/support/proxy.ts";

async function setUp(start, env, password) {
  const chat = await start();
  onTestFinished(chat.close);
  const { url, tunnels, target } = await behindProxy(chat.settings.apiBaseUrl, env, password);
  const [check] = await checkChat(settingsFrom({ ...chat.settings, apiBaseUrl: url }));
  return { check, tunnels, target };
}

const ONE_EACH = THREADED.filter(({ name }) => !/forum|chain/.test(name));

describe.each(ONE_EACH)("reaching $name", ({ start }) => {
  it("goes through HTTPS_PROXY", async () => {
    const { check, tunnels, target } = await setUp(start);
    expect(check.ok).toBe(true);
    expect(tunnels).toContain(target);
  });

  it("goes direct to a host in NO_PROXY", async () => {
    const found = await setUp(start, { NO_PROXY: "localhost, 127.0.0.1" });
    expect(found).toMatchObject({ check: { ok: true }, tunnels: [] });
  });

  it("still checks the platform's certificate", async () => {
    const { check } = await setUp(start, { NODE_TLS_REJECT_UNAUTHORIZED: "1" });
    expect(check.message).toMatch(/self.signed/);
  });

  it.each(["s3cr3t", "s3cr3t#/"])("names the proxy, and not its wrong password %s", async (password) => {
    const { check } = await setUp(start, {}, password);
    expect(check).toMatchObject({ ok: false, message: expect.stringContaining("HTTPS_PROXY") });
    expect(check.message).not.toContain("s3cr3t");
  });
});
