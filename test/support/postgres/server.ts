import { execFile } from "node:child_process";
import { once } from "node:events";
import {
  appendFileSync,
  chownSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";

export const PASSWORD = "pg/t3st-s3cret";
const DEBIAN = "/usr/lib/postgresql";
const NOBODY = 65534;

function findPrograms() {
  const debian = existsSync(DEBIAN) ? readdirSync(DEBIAN).toSorted((a, b) => Number(b) - Number(a)) : [];
  const folders = [...process.env.PATH.split(delimiter), ...debian.map((name) => join(DEBIAN, name, "bin"))];
  const found = folders.map((folder) => join(folder, "postgres")).find(existsSync);
  if (found) return dirname(realpathSync(found));
  throw new Error("These tests need PostgreSQL 15 or later. Install it, or put its bin folder on PATH.");
}

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await promisify(probe.close.bind(probe))();
  return port;
}

export async function query(url, text) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text)).rows;
  } finally {
    await client.end();
  }
}

/** A throwaway server on loopback. `url` is an ordinary user's; `adminUrl` is the superuser's. */
export async function startPostgres(settings = {}, parent = tmpdir()) {
  const programs = findPrograms();
  const folder = mkdtempSync(join(parent, "bulletin-postgres-"));
  const data = join(folder, "data");
  // PostgreSQL will not run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) chownSync(folder, NOBODY, NOBODY);
  const run = (program, ...args) =>
    promisify(execFile)(join(programs, program), ["-D", data, ...args], { cwd: folder, ...user });

  writeFileSync(join(folder, "password"), PASSWORD);
  // A linguistic collation, as most servers have, shows up any query that counts on byte order.
  const locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en-US"];
  await run(
    "initdb",
    "--no-sync",
    "--username=admin",
    "--auth=scram-sha-256",
    "--pwfile=password",
    ...locale,
  );
  const port = await freePort();
  const all = { port, listen_addresses: "127.0.0.1", unix_socket_directories: "", ...settings };
  const lines = Object.entries(all).map(([name, value]) => `${name} = '${value}'\n`);
  appendFileSync(join(data, "postgresql.conf"), lines.join(""));

  const log = join(folder, "log");
  const start = () => run("pg_ctl", "start", "--wait", "--log", log);
  /** "immediate" is a crash: no checkpoint, and recovery at the next start. */
  const stop = (mode = "immediate") => run("pg_ctl", "stop", "--wait", "--mode", mode);
  const urlOf = (name, database) =>
    `postgres://${name}:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}/${database}`;
  const adminUrl = urlOf("admin", "postgres");
  await start();
  await query(adminUrl, `create role agents login password '${PASSWORD}'`);
  await query(adminUrl, "create database board owner agents");

  return {
    url: urlOf("agents", "board"),
    adminUrl,
    data,
    log,
    start,
    stop,
    async close() {
      if (existsSync(join(data, "postmaster.pid"))) await stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
