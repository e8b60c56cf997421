import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { PASSWORD } from "./server.ts";

/** A real PgBouncer on loopback, in front of the server at `serverUrl`. */
export async function startPgBouncer(serverUrl, settings) {
  const url = new URL(serverUrl);
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  const folder = mkdtempSync(join(tmpdir(), "bulletin-pgbouncer-"));
  chmodSync(folder, 0o755);
  const all = {
    listen_addr: "127.0.0.1",
    listen_port: port,
    unix_socket_dir: "",
    auth_type: "scram-sha-256",
    auth_file: "users",
    // It will not run as root.
    ...(process.getuid() === 0 && { user: "nobody" }),
    ...settings,
  };
  const lines = Object.entries(all).map(([name, value]) => `${name} = ${value}`);
  const ini = ["[databases]", `board = host=127.0.0.1 port=${url.port}`, "[pgbouncer]", ...lines];
  writeFileSync(join(folder, "users"), `"agents" "${PASSWORD}"\n`);
  writeFileSync(join(folder, "ini"), ini.join("\n"));

  const child = spawn("pgbouncer", ["ini"], { cwd: folder, env: { PATH: `${process.env.PATH}:/usr/sbin` } });
  onTestFinished(() => {
    child.kill("SIGKILL");
    rmSync(folder, { recursive: true });
  });
  await once(child, "spawn").catch(() =>
    Promise.reject(new Error("These tests need PgBouncer. Install it.")),
  );
  let log = "";
  child.stderr.on("data", (chunk) => (log += chunk));
  await vi.waitUntil(() => log.includes("process up"), 10_000);
  url.port = String(port);
  return { url: url.href, log: () => log };
}
