import { expect, it } from "vitest";
import { settingsFrom } from "../../test/support/chat/settings.ts";
import { checkRuntimes } from "./host.ts";

const MODEL = "openai/gpt-5.4";
const on = (id) => ({ agentRuntime: { id } });

it.each([
  ["an OpenAI model", true, { model: MODEL }, {}, {}],
  ["the default model", true, {}, { model: { primary: MODEL } }, {}],
  ["another provider", false, { model: "anthropic/claude" }, { model: MODEL }, {}],
  [
    "the built-in runtime for the model",
    false,
    { model: MODEL },
    { models: { [MODEL]: on("openclaw") } },
    on("codex"),
  ],
  [
    "its own choice of Codex",
    true,
    { model: MODEL, models: { [MODEL]: on("codex") } },
    { models: { [MODEL]: on("openclaw") } },
    {},
  ],
  ["the built-in runtime for the provider", false, { model: MODEL }, {}, on("openclaw")],
  ["an endpoint of its own", false, { model: MODEL }, {}, { baseUrl: "http://127.0.0.1:8000/v1" }],
])("for an agent with %s, a warning about Codex is %s", (_, warns, entry, defaults, openai) => {
  const values = { agents: { defaults }, models: { providers: { openai } } };
  const findings = checkRuntimes({ values, agents: [{ id: "db", entry }] });
  expect(findings.map(({ code }) => code)).toEqual(warns ? ["wakes_without_tools"] : []);
});

it.each([
  [{}, 1],
  [{ wakeMode: "full" }, 0],
  [{ wakeMode: "full", boards: { ops: { wakeMode: "focused" } } }, 1],
  [{ agents: { db: { command: ["db-agent"] } } }, 0],
])("with the settings %j, warns of Codex %i times", (settings, count) => {
  const host = { values: {}, agents: [{ id: "db", entry: { model: MODEL } }] };
  expect(checkRuntimes(host, settingsFrom(settings))).toHaveLength(count);
});
