import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import JSON5 from "json5";
import { describe, expect, it } from "vitest";
import { tempDir } from "../../../test/support/board.ts";
import { builtFile, cli, spawnCli } from "../../../test/support/cli.ts";

const RISKY = { risks: "all", subscribers: ["db"] };
const own = (command) => ({ hooks: [{ command }] });

/** A mailroom, and a home with these files. The only assistant on the PATH is a `claude` that is never run. */
function setUp(name, { hostText, settings } = {}) {
  const [home, HOME] = [tempDir(), tempDir()];
  const file = join(HOME, `.${name}`, name === "codex" ? "hooks.json" : "settings.json");
  const settingsFile = join(home, "bulletin-config.json");
  mkdirSync(dirname(file));
  if (hostText !== undefined) writeFileSync(file, hostText);
  if (settings)
    writeFileSync(settingsFile, typeof settings === "string" ? settings : JSON.stringify(settings));
  writeFileSync(join(HOME, "claude"), "", { mode: 0o700 });
  const env = { HOME, PATH: HOME };
  return {
    home,
    file,
    launcher: join(dirname(file), "bulletin-hook.sh"),
    install: (...flags) => spawnCli(home, ["hook", "install", name, ...flags], { env }).ended,
    run: (...args) => cli(home, args, { env }),
    doctor: async () =>
      (await cli(home, ["doctor", "--json"], { env }))
        .json()
        .findings.flatMap(({ check, code, level }) =>
          check !== "guards" ? [] : level === "ok" ? level : code,
        ),
    read: () => readFileSync(file, "utf8"),
    readSettings: () => readFileSync(settingsFile, "utf8"),
  };
}

describe("the one command", () => {
  it("writes the guard and its seats, keeps the reviewer claude, and changes nothing the second time", async () => {
    const t = setUp("claude");
    expect((await t.install()).stdout).toContain("nothing is guarded yet");
    expect(await t.doctor()).toEqual(["nothing_guarded"]);
    expect((await t.install("--with", "claude,ollama/qwen3")).stdout).toMatch(
      /as the agent claude-session[^]*model providers are sent what you wrote/,
    );
    const once = [t.read(), t.readSettings()];
    expect(JSON5.parse(once[1])).toEqual({
      agents: { claude: { assistant: "claude" }, "ollama-qwen3": { model: "ollama/qwen3" } },
      guards: { risky: { risks: "all", subscribers: ["claude", "ollama-qwen3"] } },
    });
    await t.install("--with", "claude,ollama/qwen3");
    expect([t.read(), t.readSettings()]).toEqual(once);
    expect(await t.doctor()).toEqual(["ok"]);
  });

  it("keeps a name that a guard depends on, and says that the reviewer is not asked", async () => {
    const guards = { mine: { ...RISKY, agents: ["claude"] } };
    const t = setUp("claude", { settings: { agents: { db: {} }, guards } });
    const { stdout } = await t.install("--with", "claude,db");
    expect(stdout).toMatch(/as the agent claude\.[^]*the reviewer claude is not asked/);
    expect(await t.doctor()).toEqual(["ok", "guard_skips_reviewer"]);
  });

  it.each([
    ["codex", "seat_unavailable"],
    ["clod", "unknown_agent"],
  ])("writes nothing for the seat %s", async (seat, code) => {
    const t = setUp("claude", { settings: "{}" });
    expect((await t.run("hook", "install", "claude", "--with", seat, "--json")).json().code).toBe(code);
    expect([existsSync(t.file), t.readSettings()]).toEqual([false, "{}"]);
  });

  const NEW = '"risky": { "risks": "all", "subscribers": [ "db" ] }';
  it.each([
    [
      "\ufeff// Mine {\r\n{\r\n\tagents: {db: {}} // last ]\r\n}\r\n",
      `\ufeff// Mine {\r\n{\r\n\tagents: {db: {}}, // last ]\r\n\t"guards": { ${NEW} }\r\n}\r\n`,
    ],
    ["{'Guards': {/* none */}, agents: {db: {}}}", `{'Guards': {/* none */${NEW}}, agents: {db: {}}}`],
    ["{guards: null, agents: {db: {}},}", `{guards: { ${NEW} }, agents: {db: {}},}`],
    [
      "{agents: {db: {}, a: {}}, guards: {Risky: {risks: 'git', subscribers: ['a',]}}}",
      `{agents: {db: {}, a: {}}, guards: {Risky: {risks: 'git', subscribers: ['a', "db",]}}}`,
    ],
    [
      "{agents: {db: {}, a: {}}, guards: {risky: {risks: 'git', subscribers: 'a'}}}",
      `{agents: {db: {}, a: {}}, guards: {risky: {risks: 'git', subscribers: [ "a", "db" ]}}}`,
    ],
  ])("adds to %j, and leaves the rest as it was typed", async (settings, after) => {
    const t = setUp("claude", { settings });
    const { stdout } = await t.run("init", "--guard", "db");
    expect(t.readSettings()).toBe(after);
    expect(/now also asks db.*only the risks git/.test(stdout)).toBe(settings.includes("'git'"));
  });
});

describe("an assistant's settings", () => {
  it("keep their comments and other hooks through an install, a second one and an uninstall", async () => {
    const hostText =
      '{\r\n\t// Mine\r\n\t"hooks": {\r\n\t\t"BeforeTool": [\r\n\t\t\t{\r\n\t\t\t\t"hooks": []\r\n\t\t\t}\r\n\t\t]\r\n\t}\r\n}';
    const t = setUp("gemini", { hostText: `\ufeff${hostText}` });
    await t.install();
    const once = t.read();
    expect(once).toMatch(/\/\/ Mine\r\n[^]*hook gemini --as gemini[^]*"timeout": 600000/);
    expect([(await t.install()).stdout, t.read()]).toEqual([expect.stringContaining("already"), once]);
    await t.run("hook", "uninstall", "gemini");
    expect([t.read(), existsSync(t.launcher)]).toEqual([hostText, false]);
  });

  it.each([
    ["claude", true],
    ["codex", false],
  ])("keep a byte order mark only if %s can read it, and doctor agrees", async (name, isRead) => {
    const t = setUp(name);
    await t.install();
    writeFileSync(t.file, `\ufeff${t.read()}`);
    expect(await t.doctor()).toEqual([isRead ? "nothing_guarded" : "hook_broken"]);
    await t.install(...(isRead ? ["--timeout", "20m"] : []));
    expect(t.read().startsWith("\ufeff")).toBe(isRead);
  });

  it.each(['{"a": 1,}', '{"hooks": []}'])("are refused as %s, and left", async (hostText) => {
    const t = setUp("claude", { hostText });
    expect([(await t.install()).code, t.read()]).toEqual([1, hostText]);
  });

  const released = own("/old/node /old/bulletin-tools/dist/cli.js hook codex --as dev");
  it.each([
    [[released], {}, false],
    [[own("a"), released], { hooks: { PreToolUse: [own("a")] } }, false],
    [[released, own("a")], { hooks: { PreToolUse: [{ hooks: [] }, own("a")] } }, false],
    [[{ hooks: [...released.hooks, { command: "a" }] }], { hooks: { PreToolUse: [own("a")] } }, true],
  ])(
    "keep Codex's other hooks in their trusted places, or it is said: %#",
    async (PreToolUse, after, isSaid) => {
      const t = setUp("codex", { hostText: JSON.stringify({ hooks: { PreToolUse } }), settings: "{broken" });
      const { stdout } = await t.run("hook", "uninstall", "codex");
      expect([JSON.parse(t.read()), stdout.includes("/hooks.\n")]).toEqual([after, isSaid]);
    },
  );
});

it("outlasts its Node, and once the package is gone names the line to remove", async () => {
  const t = setUp("claude", { settings: { agents: { db: {} }, guards: { risky: RISKY } } });
  await t.install();
  const [{ command }] = JSON.parse(t.read()).hooks.PreToolUse[0].hooks;
  function callWithout(path, PATH) {
    writeFileSync(t.launcher, readFileSync(t.launcher, "utf8").replace(path, "/gone"));
    const input = JSON.stringify({ tool_name: "Read", tool_input: {} });
    return spawnSync("/bin/sh", ["-c", command], { input, env: { HOME: t.home, PATH }, encoding: "utf8" });
  }
  expect(callWithout(process.execPath, dirname(process.execPath))).toMatchObject({ status: 0 });
  const { status, stderr } = callWithout(builtFile(), "/usr/bin:/bin");
  const [, line, file] = /line (\d+) of (\S+),/.exec(stderr);
  expect([status, file]).toEqual([2, t.file]);
  expect(await t.doctor()).toEqual(["no_guard_hook", "hook_broken"]);
  const rest = t
    .read()
    .split("\n")
    .toSpliced(line - 1, 1)
    .join("\n");
  expect(JSON.parse(rest)).toEqual({ hooks: { PreToolUse: [{ hooks: [] }] } });
});
