import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { choose, writeSettingsFiles } from "./init.ts";
import { loadSettings } from "./load.ts";

it("asks for what the flags leave out, and again after a wrong answer, without echoing a token", async () => {
  const answers = ["irc", "Slack", "", "xoxb-1-secret", "$SLACK_TOKEN", "U1, U2"];
  const asked = [];
  const choices = await choose({ channel: "C1" }, async (question) => answers[asked.push(question) - 1]);
  expect(choices).toEqual({
    platform: "slack",
    channel: "C1",
    escalationChannel: "C1",
    tokenName: "SLACK_TOKEN",
    operators: ["U1", "U2"],
  });
  expect(asked[1]).toContain("must be one of");
  expect(asked[4]).toContain("not the token");
  expect(asked.join()).not.toContain("xoxb");
});

it("writes examples that are valid, and defaults that are the real ones", async () => {
  const home = mkdtempSync(join(tmpdir(), "bulletin-init-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const env = { BULLETIN_BOT_TOKEN: "token", BULLETIN_DATABASE_URL: "postgres://localhost/board" };
  const defaults = loadSettings(home, env, home);
  const { written } = writeSettingsFiles(home, await choose({}, null), ["ada", "bo"]);
  expect(loadSettings(home, env, home)).toEqual({ ...defaults, groups: new Map([["everyone", ["*"]]]) });

  for (const path of written) writeFileSync(path, readFileSync(path, "utf8").replaceAll('  // "', '  "'));
  const uncommented = loadSettings(home, env, home);
  expect(uncommented).toMatchObject({
    warnings: [],
    botToken: "token",
    maxWakesPerDay: defaults.maxWakesPerDay,
  });
  expect(uncommented.boards.get("general").policy).toEqual(defaults.boards.get("general").policy);
  expect(uncommented.groups.get("reviewers")).toEqual(["ada", "bo"]);
});
