import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { loadSettings } from "../config/load.ts";
import { MINUTE, tempDir, testBoard } from "../../test/support/board.ts";
import { cli, spawnCli } from "../../test/support/cli.ts";

describe("bulletin init", () => {
  function host() {
    const stateDir = tempDir();
    writeFileSync(
      join(stateDir, "openclaw.json"),
      "{agents: {entries: {dev: {}, ops: {}}}, tools: {allow: ['read']}}",
    );
    const home = join(stateDir, "mailroom");
    return {
      stateDir,
      home,
      init: (...flags) => cli(home, ["init", ...flags], { env: { TOKEN: "s3cret" } }),
    };
  }

  it("finds the host, writes the token by reference, and says what the host lacks", async () => {
    const { stateDir, home, init } = host();
    const run = await init(
      "--platform",
      "Discord",
      "--channel",
      "1234567890123456789",
      "--token-name",
      "TOKEN",
    );
    expect(run.stdout).toMatch(
      /agents dev, ops[^]*plugins install[^]*to tools\.allow[^]*allowConversationAccess true/,
    );
    expect(run.stdout + readFileSync(join(home, "bulletin-config.json"))).not.toContain("s3cret");
    expect(loadSettings(home, { TOKEN: "s3cret" }, stateDir)).toMatchObject({
      botToken: "s3cret",
      bulletinBoardChannel: "1234567890123456789",
      escalationChannel: "1234567890123456789",
      warnings: [],
    });
  });

  it("keeps a phone number that is typed with spaces as one operator", async () => {
    const { stateDir, home, init } = host();
    await init("--platform", "signal", "--operators", "+49 151 1234567, +15550100");
    expect(loadSettings(home, {}, stateDir).operators).toEqual(["+491511234567", "+15550100"]);
  });

  it("never overwrites, and says that its flags were not applied", async () => {
    const { home, init } = host();
    await init();
    writeFileSync(join(home, "bulletin-config.json"), "{ mine");
    rmSync(join(home, "agent-groups.json"));
    expect((await init("--platform", "slack", "--json")).json()).toMatchObject({
      written: [join(home, "agent-groups.json")],
      kept: [join(home, "bulletin-config.json")],
      message: expect.stringContaining("not applied"),
    });
    expect(readFileSync(join(home, "bulletin-config.json"), "utf8")).toBe("{ mine");
  });

  it.each([
    [["--platform", "irc"], /one of discord/],
    [["--channel", "1"], /need a platform/],
    [["--platform", "slack", "--token-name", "xoxb-1-2"], /not the token/],
    [["--as", "dev"], /Only an operator/],
  ])("refuses %j and writes nothing", async (flags, pattern) => {
    const { home, init } = host();
    expect(await init(...flags)).toMatchObject({ code: 1, stderr: expect.stringMatching(pattern) });
    expect(existsSync(home)).toBe(false);
  });
});

describe("bulletin-post", () => {
  const post = (home, ...flags) => spawnCli(home, flags, { file: "bulletin-post.js" }).ended;
  const about = (topic) => ["--topic", topic, "--body", "- a list", "--subscribers", "eng,pm"];
  const idOf = ({ stdout }) => /^Bulletin posted successfully\.\n(?:.*\n)* {2}ID: {10}(.+)$/m.exec(stdout)[1];

  it("posts with the earlier flags, output and ids", async () => {
    const t = testBoard({ groups: { eng: ["dev", "db"] } });
    t.clock.nowMs = Date.now();
    const id = idOf(
      await post(t.home, ...about("A"), "--urgent", "--timeout", "90", "--closed-notify", "channel:7"),
    );
    expect(id).toMatch(/^blt-\d{13}$/);
    expect(await t.show(id)).toMatchObject({
      body: "- a list",
      protocol: "advisory",
      urgent: true,
      createdBy: "bulletin-post",
      subscribers: ["db", "dev", "pm"],
    });
    expect(idOf(await post(t.home, ...about("B"), "--parent", id))).toBe(`${id}-sub-1`);
    expect(idOf(await post(t.home, ...about("C"), "--parent", id, "--timeout", "0"))).toBe(`${id}-sub-2`);
    expect(idOf(await post(t.home, ...about("D"), "--id", "Q3 plan", "--protocol", "fyi"))).toBe("Q3 plan");
    t.advance(80 * MINUTE);
    expect((await t.show(id)).status).toBe("open");
    t.advance(20 * MINUTE);
    expect((await t.show(id)).resolution).toBe("stale");
  });

  it.each([
    [["--topic", "A"], /--body/],
    [[...about("A"), "--protocol", "poll"], /advisory/],
    [[...about("A"), "--parent", "blt-404"], /blt-404/],
  ])("exits 1 for %j", async (flags, pattern) => {
    expect(await post(tempDir(), ...flags)).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringMatching(pattern),
    });
  });
});
