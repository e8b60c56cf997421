import { execFileSync } from "node:child_process";
import { chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, inject, it, vi } from "vitest";
import { openPostgres } from "./open.ts";
import { tempDir } from "../../../test/support/board.ts";
import { builtFile } from "../../../test/support/cli.ts";
import { startPostgres } from "../../../test/support/postgres/server.ts";

const folder = mkdtempSync(join(tmpdir(), "bulletin-tls-"));
const [cert, key, hba] = ["cert", "key", "hba"].map((name) => join(folder, name));
let server;

// As a hosted database is: its own authority, and no connection without TLS.
beforeAll(async () => {
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=db";
  const rest = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", cert];
  execFileSync("openssl", [...request.split(" "), ...rest], { stdio: "pipe" });
  writeFileSync(hba, "host all admin all scram-sha-256\nhostssl all all all scram-sha-256\n");
  if (process.getuid() === 0) for (const path of [folder, key]) chownSync(path, 65534, 65534);
  server = await startPostgres({ ssl: "on", ssl_cert_file: cert, ssl_key_file: key, hba_file: hba });
});
afterAll(async () => {
  await server.close();
  rmSync(folder, { recursive: true });
});

const connect = (url) =>
  openPostgres(url).then(
    (store) => store.close().then(() => "connected"),
    ({ code, message }) => `${code}: ${message}`,
  );

it.each(["prefer", "require", "verify-ca", "verify-full"])(
  "checks the certificate for sslmode=%s",
  async (mode) => {
    const warn = vi.spyOn(process, "emitWarning");
    const url = `${server.url}?sslmode=${mode}`;
    expect(await connect(url)).toMatch(/^database_refused: .*sslrootcert=FILE.*sslmode=no-verify/);
    expect(await connect(`${url}&sslrootcert=${cert}`)).toBe("connected");
    expect(await connect(`${url}&sslrootcert=${cert}&host=localhost`)).toMatch(
      /another name.*uselibpqcompat/,
    );
    expect(warn).not.toHaveBeenCalled();
  },
);

it("connects by each remedy that it names", async () => {
  expect(await connect(`${server.url}?sslmode=no-verify`)).toBe("connected");
  const signerOnly = `sslmode=verify-ca&uselibpqcompat=true&sslrootcert=${cert}&host=localhost`;
  expect(await connect(`${server.url}?${signerOnly}`)).toBe("connected");
});

it("takes a remedy that was added to the end of the URL", async () => {
  expect(await connect(`${server.url}?sslmode=require&sslmode=no-verify`)).toBe("connected");
  expect(await connect(`${server.url}?sslrootcert=system&sslrootcert=${cert}`)).toBe("connected");
  expect(await connect(`${server.url}?sslrootcert=system&sslmode=no-verify`)).toContain("no sslrootcert");
});

it("says when the server needs TLS, and when it has none", async () => {
  expect(await connect(server.url)).toMatch(/^database_refused: .*Add sslmode=verify-full/);
  expect(await connect(`${inject("postgres").url}?sslmode=prefer`)).toMatch(
    /^database_refused: .*sslmode=disable/,
  );
});

it("takes sslrootcert=system for the authorities that Node trusts", async () => {
  const database = `${server.url}?sslrootcert=system`;
  expect(await connect(database)).toContain("not trusted");
  const home = tempDir();
  writeFileSync(join(home, "bulletin-config.json"), JSON.stringify({ database }));
  const env = { BULLETIN_HOME: home, OPENCLAW_STATE_DIR: home, NODE_EXTRA_CA_CERTS: cert };
  const output = execFileSync(process.execPath, [builtFile(), "list", "--json"], { env });
  expect(JSON.parse(String(output)).status).toBe("ok");
});
