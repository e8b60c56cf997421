import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { startServer } from "../http/server.ts";
import { builtFile, cli, spawnCli } from "../../test/support/cli.ts";
import {
  isRunning,
  listen,
  mailroom,
  PATIENT,
  printing,
  receiver,
  script,
  SECRET,
  testServer,
} from "../../test/support/access.ts";

const ALIGN = { position: "align", response: "Fine." };
const ask = (subscribers, ...more) => [
  "post",
  "--topic",
  "Ship it?",
  "--body",
  "The plan.",
  "--subscribers",
  subscribers,
  "--protocol",
  "majority",
  ...more,
];
const STAY = { command: ["sh", "-c", "echo $$ > pid.new; mv pid.new pid; exec sleep 600"] };

describe("with BULLETIN_URL", () => {
  async function remote() {
    const t = await testServer();
    const elsewhere = mailroom();
    const run = async (who, argv, env = {}) =>
      cli(elsewhere, argv, { env: { BULLETIN_URL: t.url, BULLETIN_TOKEN: await t.tokenFor(who), ...env } });
    return { ...t, elsewhere, run };
  }

  it("commands go to the server as the token's holder, and print the same", async () => {
    const t = await remote();
    const { bulletinId } = (await t.run("lead", ask("ada", "--json"))).json();
    await t.run("ada", ["respond", bulletinId, "--position", "oppose", "--response", "No."]);
    const gated = await t.run("lead", ["wait", bulletinId, "--json"], { BULLETIN_URL: `${t.url}/api/v1/` });
    expect([gated.code, gated.json()]).toEqual([3, await t.ok("lead", "list", { bulletinId })]);
    expect(await t.run("ada", ["pause"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("forbidden"),
    });
    expect(existsSync(join(t.elsewhere, "bulletins"))).toBe(false);
  });

  it("a gate outlasts a restart of the server", async () => {
    const t = await remote();
    const bulletinId = await t.post({ subscribers: ["ada"], protocol: "majority" });
    const env = { BULLETIN_URL: t.url, BULLETIN_TOKEN: await t.tokenFor("lead") };
    const { heard, ended } = spawnCli(t.elsewhere, ["wait", bulletinId], { env });
    await expect.poll(() => heard.stderr, PATIENT).toContain("ada");
    await t.server.close();
    await t.respond("ada", bulletinId, "align");
    const again = await startServer({ board: t.board, port: Number(new URL(t.url).port) });
    onTestFinished(() => again.close());
    expect((await ended).code).toBe(0);
  });

  it.each([
    ["an agent with an operator's token", "operator", ["list", "--as", "ada"], {}, "forbidden"],
    ["an agent's shell with one", "operator", ["pause"], { OPENCLAW_SHELL: "exec" }, "forbidden"],
    ["an agent with another's token", "bo", ["list"], { BULLETIN_AGENT: "ada" }, "forbidden"],
    ["no token", "ada", ["list"], { BULLETIN_TOKEN: "" }, "unauthorized"],
    ["a token of two lines", "ada", ["list"], { BULLETIN_TOKEN: "hunter2\nx" }, "unauthorized"],
    ["an address that is no URL", "ada", ["list"], { BULLETIN_URL: "localhost:7767" }, "invalid_argument"],
    ["a command that needs the mailroom", "operator", ["token", "list"], {}, "local_only"],
  ])("refuses %s", async (_, who, argv, env, code) => {
    const { stdout, json } = await (await remote()).run(who, [...argv, "--json"], env);
    expect(json()).toMatchObject({ code });
    expect(stdout).not.toContain("hunter2");
  });

  it("takes nothing for a result but a result, and follows no redirect", async () => {
    const other = await receiver((_, response) => response.writeHead(307, { location: "/next" }).end());
    const { code, stderr } = await (await remote()).run("ada", ["list"], { BULLETIN_URL: other.url });
    expect([code, other.requests.length]).toEqual([1, 1]);
    expect(stderr).toMatch(/unreachable.*replied 307/);
  });
});

describe("post --wait, with no server", () => {
  it("asks a panel, one of whom answers with the command line, and tells the poster", async () => {
    const poster = await receiver();
    const withTools = [
      "sh",
      "-c",
      '"$0" "$1" respond "$BULLETIN_ID" --position align --response Yes',
      process.execPath,
      builtFile(),
    ];
    const agents = {
      lead: { webhook: poster.url, secret: SECRET },
      ada: printing(ALIGN),
      bo: { command: withTools },
    };
    const { code, stderr, json } = await spawnCli(
      mailroom({ agents }),
      ask("ada,bo", "--wait", "--json", "--as", "lead"),
    ).ended;
    expect([code, json().bulletins[0].responseCount]).toEqual([0, 2]);
    expect(stderr).not.toContain("No gateway");
    expect(poster.requests.map((request) => request.json().data.reason)).toEqual(["closed"]);
  });

  it("leaves other bulletins' wakes alone", async () => {
    const home = mailroom({ agents: { ada: printing(ALIGN) } });
    const { bulletinId } = (await cli(home, ask("ada", "--json", "--topic", "Another?"))).json();
    expect((await cli(home, ask("ada", "--wait"))).code).toBe(0);
    expect((await cli(home, ["show", bulletinId, "--json"])).json().bulletins[0].status).toBe("open");
  });

  it.each([
    ["an operator", [], true],
    ["an agent", ["--as", "lead"], false],
  ])("shows what a failing agent printed to an operator only: %s", async (_, who, shown) => {
    const agents = { lead: {}, ada: script('console.log("zanzibar")') };
    const home = mailroom({ agents, maxWakes: 1 });
    const { child, ended } = spawnCli(home, ask("ada", "--wait", ...who));
    await expect.poll(async () => (await cli(home, ["outbox", "--json"])).json().deadCount, PATIENT).toBe(1);
    child.kill();
    expect((await ended).stderr.includes("zanzibar")).toBe(shown);
  });

  it("ends its agents on Ctrl-C, and does not exit 0", async () => {
    const home = mailroom({ agents: { ada: STAY } });
    const { child, ended } = spawnCli(home, ask("ada", "--wait"));
    await expect.poll(() => existsSync(join(home, "pid")), PATIENT).toBe(true);
    child.kill("SIGINT");
    expect((await ended).code).toBe(130);
    expect(isRunning(Number(readFileSync(join(home, "pid"), "utf8")))).toBe(false);
  });
});

describe("bulletin serve", () => {
  it("listens on loopback, wakes agents, logs JSON, and stops cleanly", async () => {
    const home = mailroom({ agents: { ada: printing(ALIGN), slow: STAY }, misspelt: true });
    const token = (await cli(home, ["token", "create", "--operator", "me"])).stdout.trim();
    const { child, heard, ended } = spawnCli(home, ["serve", "--port", "0", "--json"]);
    onTestFinished(() => void child.kill());
    await expect.poll(() => heard.stdout, PATIENT).toMatch(/^}/m);
    const { url, signInUrl } = JSON.parse(heard.stdout);
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);

    const env = { BULLETIN_URL: url, BULLETIN_TOKEN: token };
    expect((await cli(mailroom(), ask("ada", "--wait"), { env })).code).toBe(0);
    await cli(home, ask("slow"));
    await expect.poll(() => existsSync(join(home, "pid")), PATIENT).toBe(true);
    const stream = await listen(url, token);
    child.kill("SIGTERM");
    const [{ code, stderr }] = await Promise.all([ended, stream.ended]);

    expect(code).toBe(0);
    expect(isRunning(Number(readFileSync(join(home, "pid"), "utf8")))).toBe(false);
    const lines = stderr
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect([lines[0], lines.at(-1)]).toMatchObject([
      { message: "listening", host: "127.0.0.1" },
      { message: "stopped" },
    ]);
    expect(lines).toContainEqual(
      expect.objectContaining({ level: "warn", message: expect.stringContaining("misspelt") }),
    );
    for (const secret of [token, signInUrl.split("code=")[1]]) expect(stderr).not.toContain(secret);
  });

  it("is not for an agent, who could then read the operator's sign-in link", async () => {
    expect((await cli(mailroom(), ["serve", "--as", "ada", "--json"])).json()).toMatchObject({
      code: "forbidden",
    });
  });
});
