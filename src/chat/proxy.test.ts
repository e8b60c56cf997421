import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { pipeline } from "node:stream";
import { createServer as createTlsServer } from "node:tls";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { checkChat } from "./connect/check.ts";
import { settingsFrom } from "../../test/support/chat/settings.ts";
import { THREADED } from "../../test/support/chat/index.ts";

const SELF_SIGNED = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=chat -keyout -";
const pem = execFileSync("openssl", SELF_SIGNED.split(" "), { stdio: "pipe" });

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

const relay = (socket, port) => pipeline(socket, connect(port, "127.0.0.1"), socket, () => {});

/** Puts a stand-in behind TLS, and starts a proxy that wants a password. */
async function setUp(start, env = {}, password = "p%40ss") {
  const chat = await start();
  onTestFinished(chat.close);
  const { port, pathname } = new URL(chat.settings.apiBaseUrl);
  const tlsPort = await listen(createTlsServer({ key: pem, cert: pem }, (socket) => relay(socket, +port)));
  const tunnels = [];
  const proxy = createServer().on("connect", ({ url, headers }, socket) => {
    if (headers["proxy-authorization"] !== `Basic ${btoa("me:p@ss")}`)
      return void socket.end("HTTP/1.1 407 Proxy Authentication Required\r\ncontent-length: 0\r\n\r\n");
    tunnels.push(url);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    relay(socket, tlsPort);
  });
  const HTTPS_PROXY = `http://me:${password}@127.0.0.1:${await listen(proxy)}`;
  const all = { https_proxy: "", no_proxy: "", NO_PROXY: "", NODE_TLS_REJECT_UNAUTHORIZED: "0", HTTPS_PROXY };
  for (const [name, value] of Object.entries({ ...all, ...env })) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const target = `127.0.0.1:${tlsPort}`;
  const [check] = await checkChat(
    settingsFrom({ ...chat.settings, apiBaseUrl: `https://${target}${pathname}` }),
  );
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
