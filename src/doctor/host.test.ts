import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { hostAgentIds, readHostConfig } from "../config/host-config.ts";
import { checkHost } from "./host.ts";

function stateWith(files) {
  const dir = mkdtempSync(join(tmpdir(), "bulletin-host-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  for (const [name, value] of Object.entries(files)) writeFileSync(join(dir, name), JSON.stringify(value));
  return dir;
}

const entries = { "bulletin-tools": { enabled: true, hooks: { allowConversationAccess: true } } };

function problemsWith(config) {
  const dir = stateWith({
    "openclaw.json": { plugins: { entries }, agents: { entries: { dev: {}, ops: {} } }, ...config },
  });
  return checkHost(readHostConfig(dir, {}), dir, false)
    .filter(({ level }) => level !== "ok")
    .map(({ level, message, fix }) => `${level}: ${message} ${fix}`);
}

it.each([
  [{ "openclaw.json": { agents: { entries: { Dev: {}, ops: {} } } } }, ["dev", "ops"]],
  [{ "openclaw.json": { agents: { list: [{ id: "dev" }] } } }, ["dev"]],
  [{ "openclaw.json": {} }, ["main"]],
  [
    { "openclaw.json": { agents: { $include: ["a"], entries: { b: {} } } }, a: { entries: { a: {} } } },
    ["a", "b"],
  ],
  [{ "openclaw.json": { $include: "openclaw.json" } }, []],
  [{}, []],
])("finds the host's agents in %j", (files, ids) => expect(hostAgentIds(stateWith(files), {})).toEqual(ids));

const sandboxed = {
  defaults: { sandbox: { mode: "non-main" } },
  entries: { dev: {}, ops: { sandbox: { mode: "off" } } },
};

it.each([
  { tools: { profile: "coding", alsoAllow: ["browser"], deny: ["exec"] } },
  { tools: { allow: ["read", "Bulletin_*"] } },
  { tools: { allow: ["group:plugins"] } },
  { tools: { allow: [] } },
  { agents: sandboxed, tools: { sandbox: { tools: { alsoAllow: ["bulletin-tools"] } } } },
])("finds nothing wrong with %j", (config) => expect(problemsWith(config)).toEqual([]));

it.each([
  [{ plugins: { entries, enabled: false } }, /^error: .*plugins\.enabled is false/],
  [{ plugins: { entries, deny: ["bulletin-tools"] } }, /^error: .*plugins\.deny lists it/],
  [{ plugins: { entries, allow: ["other"] } }, /^error: .*Add "bulletin-tools" to plugins\.allow/],
  [{ plugins: { entries: { "bulletin-tools": {} } } }, /^warning: .*allowConversationAccess true/],
  [{ tools: { allow: ["read"] } }, /^error: tools\.allow hides bulletin_post, .* from dev, ops\./],
  [{ tools: { deny: ["bulletin_post"] } }, /^warning: tools\.deny hides bulletin_post from dev, ops/],
  [
    { tools: { byProvider: { openai: { deny: ["*"] } } } },
    /^warning: tools\.byProvider\.openai\.deny .* on openai/,
  ],
  [
    { agents: { list: [{ id: "qa", tools: { deny: ["bulletin-tools"] } }] } },
    /^error: agents\.list\[0\]\.tools\.deny/,
  ],
  [{ agents: sandboxed }, /^error: .* from dev\. Add "bulletin-tools" to tools\.sandbox\.tools\.alsoAllow/],
])("names what is wrong with %j", (config, pattern) => {
  expect(problemsWith(config)).toEqual([expect.stringMatching(pattern)]);
});
