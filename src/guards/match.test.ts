import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { tempDir } from "../../test/support/board.ts";
import { loadSettings } from "../config/load.ts";
import { matchGuards } from "./match.ts";
import { readGuards } from "./read-guards.ts";

const holds = (guard, args, tool = "exec", agentId = "dev") =>
  matchGuards([{ name: "g", tools: ["exec"], match: [], agents: null, ...guard }], { agentId, tool, args })
    .length > 0;

describe("a pattern", () => {
  it.each([
    ["drop table", { command: 'psql -c "DROP \t\r\n TABLE users"' }],
    ["DROP   table", { command: "drop\u00a0table t" }],
    ["git push*--force", { command: "cd a/b && git push origin\nfeature/x --force" }],
    ["git push * --force", { command: "git push --force" }],
    ["git push", { command: "git \\\n  push" }],
    ["git push*--force", { command: ["git", "push", "--force"] }],
    ["drop table", { steps: [{ env: { SQL: "drop table t" } }] }],
    ["rm -rf ${HOME}", "rm -rf ${HOME}/x"],
    ["οδος", "ΟΔΟΣΑ"],
  ])("%j holds %j", (pattern, args) => expect(holds({ match: [pattern] }, args)).toBe(true));

  it.each([
    ["git push*--force", { command: "git --force push" }],
    ["git push*--force", { command: "git push", note: "--force" }],
    ["a.c", { command: "abc" }],
    ["drop table", { "drop table": 1 }],
    ["drop table", undefined],
  ])("%j passes %j", (pattern, args) => expect(holds({ match: [pattern] }, args)).toBe(false));

  it.each([
    ["git push.*--force", 1],
    ["drop\\s+table", 1],
    ["^rm", 1],
    ["git push*--force", 0],
    ["rm -rf .*", 0],
    ["del C:\\src\\data*", 0],
  ])("%j gets %i warnings that it looks like a regular expression", (pattern, count) => {
    const home = tempDir();
    const guards = { g: { tools: ["exec"], match: [pattern], subscribers: ["db"] } };
    writeFileSync(join(home, "bulletin-config.json"), JSON.stringify({ guards }));
    expect(loadSettings(home, {}, home).warnings).toEqual(
      Array(count).fill(expect.stringContaining("looks like a regular expression")),
    );
  });

  it("agrees with a regular expression", () => {
    const word = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 8 });
    fc.assert(
      fc.property(word("abA*"), word("abB/"), (pattern, text) => {
        expect(holds({ match: [pattern] }, text)).toBe(
          new RegExp(pattern.replaceAll("*", ".*"), "i").test(text),
        );
      }),
      { seed: 16, numRuns: 500 },
    );
  });

  it("gets through text that backtracking never would, and nesting deeper than the call stack", () => {
    expect(holds({ match: [`${"a*".repeat(50)}b`] }, "a".repeat(1_000_000))).toBe(false);
    let nested = { sql: "drop table t" };
    for (let depth = 0; depth < 20_000; depth++) nested = { nested: [nested] };
    expect(holds({ match: ["drop table"] }, nested)).toBe(true);
  });
});

it("a guard names whole tools in any letter case, and a star leaves out the board's own", () => {
  const tools = ["Bash", "bash_output", "mcp__db__query", "bulletin_respond", "mcp__b__bulletin_update"];
  const heldBy = (pattern) => tools.filter((tool) => holds({ tools: [pattern] }, {}, tool));
  expect(heldBy("bash")).toEqual(["Bash"]);
  expect(heldBy("mcp__*")).toEqual(["mcp__db__query"]);
  expect(heldBy("*")).toEqual(tools.slice(0, 3));
  expect(heldBy("bulletin_respond")).toEqual(["bulletin_respond"]);
});

it("a guard for some agents holds theirs, and an unknown agent's", () => {
  const heldFor = (agentId) => holds({ agents: ["dev"] }, {}, "exec", agentId);
  expect(["Dev", "ops", null].map(heldFor)).toEqual([true, false, true]);
});

describe("reading guards", () => {
  function mailroom(settings) {
    const home = tempDir();
    writeFileSync(join(home, "bulletin-config.json"), settings);
    writeFileSync(join(home, "agent-groups.json"), '{ coders: ["Dev", "qa"] }');
    return home;
  }
  const read = (home) => readGuards(home, { HOME: home });

  it("takes them as people type them, and as the full settings do", () => {
    const home = mailroom(
      '\ufeff{ Guards: { // risky\r\n Shell: { Tools: "exec, Bash", match: "rm a,b ${X}", subscribers: "db", agents: "coders", valid_for: "2h" } } }',
    );
    expect(read(home)).toEqual([
      {
        name: "shell",
        tools: ["exec", "bash"],
        match: ["rm a,b ${X}"],
        subscribers: ["db"],
        agents: ["dev", "qa"],
        board: "general",
        urgent: false,
        validForMs: 7_200_000,
      },
    ]);
    expect(loadSettings(home, {}, home).guards).toEqual(read(home));
  });

  it("is not stopped by a fault in another setting, or by a missing file", () => {
    expect(read(mailroom('{ database: "${UNSET}", guards: { g: { tools: "exec" } } }'))).toHaveLength(1);
    expect(read(tempDir())).toEqual([]);
  });

  it.each([
    ['{ tool: "exec" }', "names no tool"],
    ['{ tools: "exec", match: [" "] }', "each pattern must be"],
    ['{ tools: "exec", validFor: "soon" }', "guards.g.validFor"],
  ])("refuses %s", (guard, message) => {
    expect(() => read(mailroom(`{ guards: { g: ${guard} } }`))).toThrow(message);
  });
});
