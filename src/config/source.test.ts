import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { DEFAULT_POLICY } from "../core/policy.ts";
import { expandNames } from "./groups.ts";
import { openSettings } from "./source.ts";

const CONFIG = "mailroom/bulletin-config.json";
const GROUPS = "mailroom/agent-groups.json";

function mailroom(files = {}, env = {}) {
  const stateDir = mkdtempSync(join(tmpdir(), "bulletin-settings-"));
  onTestFinished(() => rmSync(stateDir, { recursive: true }));
  mkdirSync(join(stateDir, "mailroom"));
  const write = (name, content) => writeFileSync(join(stateDir, name), content);
  for (const [name, content] of Object.entries(files)) write(name, content);
  const problems = [];
  const source = openSettings(join(stateDir, "mailroom"), {
    env,
    stateDir,
    onProblem: (m) => problems.push(m),
  });
  return { source, write, problems };
}
const settingsOf = (text, env) => mailroom({ [CONFIG]: text }, env).source.current();
const groupsOf = (text) => mailroom({ [GROUPS]: text }).source.current();
const refusal = (pattern) =>
  expect.objectContaining({ code: "invalid_settings", message: expect.stringMatching(pattern) });

describe("bulletin-config.json", () => {
  it("is optional", () => {
    const settings = mailroom().source.current();
    expect(settings).toMatchObject({
      platform: "discord",
      botToken: null,
      maxWakesPerDay: 500,
      warnings: [],
    });
    expect([...settings.boards.keys()]).toEqual(["general"]);
    expect(settings.boards.get("general")).toMatchObject({ members: null, policy: DEFAULT_POLICY });
  });

  const clean = `{
    "platform": "slack",
    "bulletinBoardChannel": "1234567890123456789",
    "dissentThreshold": 3,
    "consensusPartialThreshold": 0.07,
    "roundTimeout": 90,
    "sealed": false,
    "operators": ["+15551230000", "U2"]
  }`;

  it("reads each value of a clean file", () => {
    const settings = settingsOf(clean);
    expect(settings).toMatchObject({
      platform: "slack",
      bulletinBoardChannel: "1234567890123456789",
      operators: ["+15551230000", "U2"],
    });
    expect(settings.boards.get("general").policy).toEqual({
      ...DEFAULT_POLICY,
      dissentThreshold: 3,
      consensusPartialThreshold: 0.07,
      roundTimeoutMs: 5_400_000,
      sealed: false,
    });
  });

  it.each([
    ["a BOM", `\uFEFF${clean}`],
    ["CRLF", clean.replaceAll("\n", "\r\n")],
    ["comments", `// it's "ours"\n${clean.replace(": 3", ": /* 4: { */ 3")}`],
    ["remark keys", clean.replace("{", '{"//": "a", "//": "b", "$schema": "x", "_comment": 1,')],
    ["a trailing comma", clean.replace('"U2"]', '"U2",],')],
    ["a capital", clean.replace("slack", " Slack ")],
    ["a number in quotes", clean.replace(": 3", ': "3"')],
    ["a percentage", clean.replace("0.07", '"7%"')],
    ["a boolean in quotes", clean.replace("false", '"False"')],
    ["an unquoted 19-digit id", clean.replace('"1234567890123456789"', "1234567890123456789")],
    ["an unquoted phone number", clean.replace('"+15551230000"', "+15551230000")],
    ["a list as one text", clean.replace('["+15551230000", "U2"]', '"+15551230000, U2"')],
    ["a duration with units", clean.replace(": 90", ': "1h 30m"')],
    ["snake_case and bare keys", clean.replace('"dissentThreshold"', "dissent_threshold")],
    ["null and blank values", clean.replace("{", '{botToken: "", database: null,')],
  ])("reads the same with %s", (_, text) => {
    expect(text).not.toBe(clean);
    expect(settingsOf(text)).toEqual(settingsOf(clean));
  });

  it.each([
    [
      '{\n  "sealed": true\n  "anonymous": true }',
      /bulletin-config\.json, line 3, column 3: .*missing comma/,
    ],
    [" \n", /bulletin-config\.json: the file is empty/],
    ["// nothing", /line 1, .*end of input/],
    ["null", /must be an object/],
    ["[]", /must be an object/],
    [Buffer.from("\uFEFF{}", "utf16le"), /not UTF-8/],
    [`{}${" ".repeat(1024 * 1024)}`, /limit is 1 MB/],
    ["{sealed: true,\n'sealed': false}", /line 2: "sealed" is given twice/],
    ["{maxWakes: 1, max_wakes: 2}", /"maxWakes" and "max_wakes" are the same name/],
    ['{platform: "slak"}', /at platform: found "slak".*nearest is slack/],
    ["{consensusPartialThreshold: 30}", /at consensusPartialThreshold: found "30".*0 to 1/],
    ['{consensusPartialThreshold: "0,3"}', /decimal point/],
    ['{maxWakesPerDay: "1.000"}', /no separators/],
    ["{boards: {ops: {roundTimeout: -5}}}", /at boards\.ops\.roundTimeout: found "-5"/],
    ["{escalationChannel: 1.2345678901234568e+18}", /rounded/],
    ['{agents: {bot: {command: "node bot.js"}}}', /at agents\.bot\.command: .*as a list/],
    ['{agents: {bot: {webhook: "https://example.com"}}}', /Add a "secret"/],
    ['{agents: {bot: {webhook: "https://me:pw@example.com", secret: "s"}}}', /cannot hold a user/],
    ['{agents: {bot: {webhook: "https://example.com", command: ["x"]}}}', /Keep one/],
    ['{agents: {"my bot": {}}}', /not an agent id/],
    ['{database: "board.db"}', /at database: .*postgres:\/\//],
  ])("refuses bad file %# with place and cause", (text, pattern) => {
    expect(() => settingsOf(text)).toThrow(refusal(pattern));
  });

  it("warns of an unknown key, with the nearest known one", () => {
    expect(settingsOf("{boards: {hr: {seald: true}}, botTokn: 1}").warnings).toEqual([
      expect.stringMatching(/at boards\.hr: unknown key "seald".*"sealed"/),
      expect.stringMatching(/unknown key "botTokn".*"botToken"/),
    ]);
  });

  it("lets boards inherit, but keeps a private board's threads out of the shared channel", () => {
    const { boards } = settingsOf(`{bulletinBoardChannel: "all", escalationChannel: "alerts", maxWakes: 5,
      boards: {Ops: {wakeMode: "full", roundTimeout: "2s"}, hr: {members: ["a"]}}}`);
    expect(boards.get("ops")).toMatchObject({
      bulletinBoardChannel: "all",
      wakeMode: "full",
      policy: { maxWakes: 5, roundTimeoutMs: 2000 },
    });
    expect(boards.get("hr")).toMatchObject({ bulletinBoardChannel: null, escalationChannel: "alerts" });
  });

  it("reads blank members as nobody, never as everybody", () => {
    expect(settingsOf('{boards: {hr: {members: ""}}}').boards.get("hr").members).toEqual([]);
  });

  it("warns of a required agent who is not a member, looking through groups", () => {
    const { source } = mailroom({
      [CONFIG]: '{boards: {hr: {members: ["staff"], required: ["A", "c"]}}}',
      [GROUPS]: '{staff: ["a", "b"]}',
    });
    expect(source.current().warnings).toEqual([
      expect.stringMatching(/boards\.hr: "c" is required but is not/),
    ]);
  });

  it("says that a webhook's timeout is ignored", () => {
    const { warnings } = settingsOf(
      '{agents: {b: {webhook: "http://localhost/b", secret: "s", timeout: "2m"}}}',
    );
    expect(warnings).toEqual([expect.stringContaining('"timeout" is ignored')]);
  });

  it("tells the three kinds of outside agent apart", () => {
    const { agents } = settingsOf(
      '{agents: {A: {command: ["sleep", 1, " x "], timeout: "2s"}, b: {webhook: "http://localhost/b", secret: "s"}, c: {}}}',
    );
    expect(Object.fromEntries(agents)).toEqual({
      a: { kind: "command", command: ["sleep", "1", " x "], timeoutMs: 2000 },
      b: { kind: "webhook", url: "http://localhost/b", secret: "s" },
      c: { kind: "passive" },
    });
  });
});

describe("${NAME}", () => {
  it("comes from the environment, then secrets.json, then .env", () => {
    const files = {
      [CONFIG]: '{operators: ["${A}", "${B}", "${C}", "id-${D}", "$${A}"]}',
      "secrets.json": '\uFEFF{"A": "no", "B": 1234567890123456789}',
      "mailroom/secrets.json": '{"B": "no", "C": "${A}"}',
      ".env": '\uFEFFexport D="dotenv"\r\n# note\r\nA=no\r\nB=no\r\nC=no\r\n',
    };
    expect(mailroom(files, { A: "env", B: "" }).source.current().operators).toEqual([
      "env",
      "1234567890123456789",
      "${A}",
      "id-dotenv",
      "${A}",
    ]);
  });

  it.each(["database", "apiBaseUrl", "escalationChannel"])("is refused when unset in %s", (key) => {
    expect(() => settingsOf(`{${key}: "\${GONE}"}`, { GONE: " " })).toThrow(refusal(/\$\{GONE\} is not set/));
  });

  it("is named, and leaves no half a credential, when unset in a token or a webhook", () => {
    const settings = settingsOf(
      '{botToken: "x${T}", agents: {a: {webhook: "http://localhost", secret: "${S}"}}}',
    );
    expect(settings.botToken).toBeNull();
    expect(settings.agents.get("a")).toEqual({ kind: "passive", broken: true });
    expect(settings.warnings.join("\n")).toMatch(
      /botToken: \$\{T\} is not set.*\n.*a\.secret: \$\{S\} is not set/,
    );
  });

  it("does not open a broken secrets.json that nothing needs", () => {
    expect(mailroom({ "secrets.json": "{" }).source.current().warnings).toEqual([]);
  });

  it("falls back to the earlier plugin's variables", () => {
    const env = { RELAY_BOT_TOKEN: "relay", GATEWAY_AUTH_TOKEN: "gate" };
    expect(settingsOf('{botToken: "own"}', env)).toMatchObject({ botToken: "own", gatewayToken: "gate" });
    expect(settingsOf("{}", env)).toMatchObject({ botToken: "relay", secrets: ["relay", "gate"] });
  });

  it("lists a database's password as a secret, and never echoes it", () => {
    expect(settingsOf('{database: "postgres://u:p%40+s@localhost/b"}').secrets).toEqual(["p%40+s", "p@+s"]);
    expect(() => settingsOf('{database: "mysql://u:hunter2@localhost"}')).toThrow(refusal(/^(?!.*hunter2)/));
  });
});

describe("agent-groups.json", () => {
  it.each([
    '{"Eng": ["dev", "db"]}',
    '{"agentGroups": {"eng": ["dev", "db"]}}',
    '{eng: "dev, db"}',
    '{eng: ["DEV ", "", "data"], data: "db"}',
    '{eng: ["dev"], dev: ["dev", "db"]}',
  ])("reads %s", (text) => {
    const { groups, warnings } = groupsOf(text);
    expect(expandNames(["ENG"], groups, [])).toEqual(["dev", "db"]);
    expect(warnings).toEqual([]);
  });

  it("reads a cycle as the union of its groups, and names it", () => {
    const { groups, warnings } = groupsOf('{all: ["a"], a: ["x", "b"], b: ["y", "a"]}');
    expect(expandNames(["b"], groups, [])).toEqual(["y", "x"]);
    expect(warnings).toEqual([
      expect.stringMatching(/agent-groups\.json: the groups "a" → "b" → "a" form a cycle/),
    ]);
  });

  it("follows groups nested deeper than the call stack", () => {
    const chain = Array.from({ length: 30_000 }, (_, n) => `g${n}:"g${n + 1}"`);
    expect(expandNames(["g0"], groupsOf(`{${chain}}`).groups, [])).toEqual(["g30000"]);
  });

  it("names a member that is not a name", () => {
    expect(() => groupsOf('{eng: [{id: "dev"}]}')).toThrow(
      refusal(/agent-groups\.json, at eng: found an object/),
    );
    expect(groupsOf('{eng: "dev db"}').warnings).toEqual([
      expect.stringMatching(/at eng: "dev db" .*commas/),
    ]);
  });
});

it("applies edits at once, and keeps the last good settings while a file is broken", () => {
  const { source, write, problems } = mailroom({ [CONFIG]: "{maxPostsPerHour: 1}" });
  expect(source.current().maxPostsPerHour).toBe(1);
  write(CONFIG, "{maxPostsPerHour: 2}");
  expect(source.current().maxPostsPerHour).toBe(2);
  write(CONFIG, "{maxPostsPerHour: 3");
  expect([source.current().maxPostsPerHour, source.current().maxPostsPerHour]).toEqual([2, 2]);
  expect(problems).toEqual([expect.stringMatching(/line 1, column 20.*last good settings/)]);
  write(CONFIG, "{maxPostsPerHour: 4}");
  expect(source.current().maxPostsPerHour).toBe(4);
});
