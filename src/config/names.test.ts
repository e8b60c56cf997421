import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { parseDuration } from "./duration.ts";
import { expandNames } from "./groups.ts";
import { resolveHome, resolveStateDir } from "./home.ts";
import { nearest } from "./nearest.ts";
import { redact } from "./redact.ts";

it.each([
  [2, 120_000],
  ["2", 120_000],
  [0.5, 30_000],
  ["2s", 2000],
  [" 2 H ", 7_200_000],
  ["1.5 days", 129_600_000],
  ["1h30m", 5_400_000],
])("reads the duration %j", (value, ms) => expect(parseDuration(value)).toBe(ms));

it.each([
  0,
  -1,
  "-1m",
  "",
  "m",
  "1h30",
  "2 months",
  "1,5h",
  "1.2.3h",
  "3651d",
  NaN,
  Infinity,
  true,
  null,
  [2],
])("refuses the duration %j", (value) => expect(parseDuration(value)).toBeNull());

it("expands * to the known agents, once each and in order", () => {
  const groups = new Map([["all", ["*"]]]);
  expect(expandNames(["Ops", "all", "*", "guest"], groups, ["dev", "OPS"])).toEqual(["ops", "dev", "guest"]);
});

it("offers the names that resemble a slip, or else the closest three", () => {
  expect(nearest("dve", ["ops", "dev", "db"])).toEqual(["dev"]);
  expect(nearest("security", ["sec", "secretary", "ops"])).toEqual(["sec"]);
  expect(nearest("zzz", ["a", "b", "c", "d"])).toEqual(["a", "b", "c"]);
});

it("masks secrets whole, also inside a URL or JSON", () => {
  const secrets = ["12", '12:a"b.', ""];
  expect(redact('12:a"b. /bot12%3Aa%22b./ "12:a\\"b."', secrets)).toBe(
    '[redacted] /bot[redacted]/ "[redacted]"',
  );
  expect(redact("plain", [])).toBe("plain");
});

it("masks a password that is a plain word only where it stands as one", () => {
  expect(
    redact("Call bulletin_list on the bulletin. postgres://u:bulletin@db?password=bulletin", ["bulletin"]),
  ).toBe("Call bulletin_list on the bulletin. postgres://u:[redacted]@db?password=[redacted]");
});

it("finds the state folder and the mailroom by the host's rule", () => {
  const HOME = mkdtempSync(join(tmpdir(), "bulletin-home-"));
  onTestFinished(() => rmSync(HOME, { recursive: true }));
  expect(resolveStateDir({ HOME, OPENCLAW_STATE_DIR: " ", OPENCLAW_PROFILE: "x" })).toBe(
    join(HOME, ".openclaw"),
  );
  expect(resolveStateDir({ HOME, OPENCLAW_HOME: "~/h", OPENCLAW_STATE_DIR: " ~/s " })).toBe(
    join(HOME, "h/s"),
  );
  expect(resolveStateDir({ HOME, OPENCLAW_STATE_DIR: "state" })).toBe(resolve("state"));
  mkdirSync(join(HOME, ".clawdbot"));
  expect(resolveHome(undefined, { HOME })).toBe(join(HOME, ".clawdbot/mailroom"));
  mkdirSync(join(HOME, ".openclaw"));
  expect(resolveHome(undefined, { HOME })).toBe(join(HOME, ".openclaw/mailroom"));
  expect(resolveHome(undefined, { HOME, BULLETIN_HOME: "~/b" })).toBe(join(HOME, "b"));
  expect(resolveHome("flag", { HOME, BULLETIN_HOME: "~/b" })).toBe(resolve("flag"));
});
