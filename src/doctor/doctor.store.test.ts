import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { sqlitePath } from "../board/open/open-store.ts";
import { couriersFor } from "../delivery/wake-courier.ts";
import { mailroom } from "../../test/support/access.ts";
import { startDiscord } from "../../test/support/chat/discord.ts";
import { MINUTE, tempDir, testBoard } from "../../test/support/board.ts";
import { cli } from "../../test/support/cli.ts";

const HOST = {
  agents: { entries: { ada: {}, bo: {}, cy: {} } },
  plugins: { entries: { "bulletin-tools": { enabled: true, hooks: { allowConversationAccess: true } } } },
};

/** A healthy installation, less whatever the test breaks. */
async function installation({ host = {}, role = "gateway", ...options } = {}) {
  const stateDir = tempDir();
  const home = join(stateDir, "mailroom");
  mkdirSync(home);
  writeFileSync(join(stateDir, "openclaw.json"), JSON.stringify({ ...HOST, ...host }));
  const t = testBoard({ engine: "sqlite", home, ...options });
  t.clock.nowMs = Date.now();
  if (role) await t.worker([], { role }).pass();
  const doctor = (...flags) => cli(home, ["doctor", ...flags], { env: { OPENCLAW_STATE_DIR: stateDir } });
  async function problems() {
    const run = await doctor("--json");
    const found = run.json().findings.filter(({ level }) => level !== "ok");
    expect(run.code).toBe(found.some(({ level }) => level === "error") ? 1 : 0);
    return found.map(({ level, code, message, fix }) => `${level} ${code}: ${message} Fix: ${fix}`);
  }
  return { ...t, doctor, problems };
}

const only = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

async function discordSettings(change) {
  const discord = await startDiscord("text");
  onTestFinished(() => discord.close());
  const { board, alerts } = discord.channels;
  const settings = { ...discord.settings, bulletinBoardChannel: board, escalationChannel: alerts };
  return { discord, settings: { ...settings, ...change(discord) } };
}

it("finds nothing wrong with a healthy installation, and sends nothing", async () => {
  const { discord, settings } = await discordSettings(() => ({}));
  const t = await installation({ settings, groups: { eng: ["ada", "bo"], all: ["*", "eng"] } });
  expect(await t.problems()).toEqual([]);
  expect((await t.doctor("--strict")).stdout).toMatch(/plugin is loaded[^]*0 errors, 0 warnings/);
  expect(discord.messages).toEqual([]);
});

it("names a wrong token without showing it", async () => {
  const t = await installation(await discordSettings(() => ({ botToken: "not-the-right-token" })));
  expect(await t.problems()).toEqual(only(/^error chat_failed: .*botToken/));
  expect((await t.doctor()).stdout).not.toContain("not-the-right-token");
});

it("names a wrong channel", async () => {
  const t = await installation(
    await discordSettings(({ channels }) => ({ escalationChannel: channels.unknown })),
  );
  expect(await t.problems()).toEqual(
    only(/^error chat_failed: .*Unknown Channel.*Fix: Check escalationChannel/),
  );
});

it.each([
  [
    "a misspelt agent",
    { groups: { eng: ["aad"] } },
    [/^error unknown_agent: The group eng .*"aad".*nearest: ada/],
  ],
  [
    "a misspelt member",
    { settings: { boards: { hr: { members: ["cyy"] } } } },
    [/boards\.hr\.members .*nearest: cy/],
  ],
  ["a group that hides an agent", { groups: { ada: ["bo"] } }, [/^warning group_hides_agent: "ada"/]],
  ["a misspelt key", { settings: { seeled: true } }, [/^warning settings_warning: .*"seeled".*"sealed"/]],
  [
    "an unset token",
    { settings: { botToken: "${GONE}" } },
    [/^error unset_reference: .*botToken: \$\{GONE\} is not set/],
  ],
  [
    "an unset database",
    { settings: { database: "${GONE}" }, role: null },
    [/^error invalid_settings: .*\$\{GONE\}/],
  ],
  [
    "hidden tools",
    { host: { tools: { allow: ["read"] } } },
    [/^error tools_hidden: tools\.allow hides .* ada, bo, cy/],
  ],
  [
    "no hook permission",
    { host: { plugins: {} } },
    [/^warning hook_permission_missing: .*allowConversationAccess true/],
  ],
  ["no worker", { role: null }, [/^error no_worker: .*openclaw gateway restart/]],
  ["a plugin that is not loaded", { role: "serve" }, [/^error plugin_not_loaded: /]],
  [
    "a plugin that is not enabled",
    { role: null, host: { plugins: { entries: { "bulletin-tools": { enabled: false } } } } },
    [/^error plugin_disabled: .*openclaw plugins enable bulletin-tools/, /hook/, /no_worker/],
  ],
  [
    "a plugin that is not installed",
    { role: null, host: { plugins: {} } },
    [/^error plugin_not_installed: .*openclaw plugins install/, /hook/, /no_worker/],
  ],
])("names %s", async (_, options, patterns) => {
  expect(await (await installation(options)).problems()).toEqual(only(...patterns));
});

it("names a damaged database, and goes on to the other checks", async () => {
  const t = await installation({ role: null, groups: { eng: ["aad"] } });
  mkdirSync(join(t.home, "bulletins"));
  writeFileSync(sqlitePath(t.home), "not a database ".repeat(100));
  expect(await t.problems()).toEqual(only(/^error database_corrupt: .*restore a backup/, /unknown_agent/));
});

it("names wakes that no worker takes, unless they are paused", async () => {
  const t = await installation();
  t.advance(-10 * MINUTE);
  await t.post({ urgent: true, roundTimeout: "1h", subscribers: ["bo"] });
  expect(await t.problems()).toEqual(only(/^error stuck_deliveries: Wakes for bo /));
  await t.ok("operator", "pause");
  expect(await t.problems()).toEqual(only(/^warning paused: .*bulletin resume/));
  expect((await t.doctor("--strict")).code).toBe(1);
});

it("names an agent whose wakes fail, and the dead letter that they leave", async () => {
  const t = await installation({ settings: { maxWakes: 1 } });
  const id = await t.post({ subscribers: ["bo"] });
  const waker = {
    name: "test",
    concurrency: 1,
    agents: () => ["bo"],
    wake: () => Promise.reject(new Error("No model.")),
  };
  await t.worker(couriersFor(t.board, waker)).drain();
  expect(await t.problems()).toEqual(
    only(
      new RegExp(`^warning wakes_failing: bo .*No model.*bulletin retry ${id}`),
      /^error dead_letters: 1 dead letter.*resend --all/,
    ),
  );
});

it("only warns on a bare mailroom with no host", async () => {
  const run = await cli(tempDir(), ["doctor", "--json"]);
  expect(run.code).toBe(0);
  expect(run.json().findings.flatMap(({ level, code }) => (level === "ok" ? [] : code))).toEqual([
    "no_agents",
    "no_worker",
  ]);
});

it.each([
  [["ada", "bo"], "ok"],
  [["ada"], "error"],
])("needs no worker for commands that a guard's hook wakes: %j is %s", async (subscribers, level) => {
  const agent = { command: [process.execPath] };
  const home = mailroom({
    agents: { ada: agent, bo: agent },
    guards: { shell: { tools: ["Bash"], subscribers } },
  });
  const { findings } = (await cli(home, ["doctor", "--json"])).json();
  expect(findings.find(({ check }) => check === "worker")).toMatchObject({ level });
});
