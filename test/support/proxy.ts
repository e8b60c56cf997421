import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { pipeline } from "node:stream";
import { createServer as createTlsServer } from "node:tls";
import { onTestFinished, vi } from "vitest";

const SELF_SIGNED = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=chat -keyout -";
const pem = execFileSync("openssl", SELF_SIGNED.split(" "), { stdio: "pipe" });

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

const relay = (socket, port) => pipeline(socket, connect(port, "127.0.0.1"), socket, () => {});

/** Puts the loopback server at `url` behind TLS, and points `HTTPS_PROXY` at a proxy that wants a password. */
export async function behindProxy(url, env = {}, password = "p%40ss") {
  const { port, pathname } = new URL(url);
  const tlsPort = await listen(createTlsServer({ key: pem, cert: pem }, (socket) => relay(socket, +port)));
  const tunnels = [];
  const proxy = createServer().on("connect", ({ url: host, headers }, socket) => {
    if (headers["proxy-authorization"] !== `Basic ${btoa("me:p@ss")}`)
      return void socket.end("HTTP/1.1 407 Proxy Authentication Required\r\ncontent-length: 0\r\n\r\n");
    tunnels.push(host);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    relay(socket, tlsPort);
  });
  const HTTPS_PROXY = `http://me:${password}@127.0.0.1:${await listen(proxy)}`;
  const all = { https_proxy: "", no_proxy: "", NO_PROXY: "", NODE_TLS_REJECT_UNAUTHORIZED: "0", HTTPS_PROXY };
  for (const [name, value] of Object.entries({ ...all, ...env })) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const target = `127.0.0.1:${tlsPort}`;
  return { url: `https://${target}${pathname}`, tunnels, target };
}
