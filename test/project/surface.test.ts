import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, it } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { operations, TOOLS } from "../../src/board/operations/index.ts";
import { GUARD_KEYS } from "../../src/config/guards.ts";
import { BOARD_KEYS, INHERITED_KEYS, MAILROOM_KEYS } from "../../src/config/keys.ts";
import { AGENT_KEYS } from "../../src/config/outside-agents.ts";
import { ERROR_CODES } from "../../src/common/error-codes.ts";
import { accessOf } from "../../src/cli/declare-command.ts";
import { builtFile } from "../support/cli.ts";
import { commandsOfProgram, pathsOf } from "./definitions.ts";

const SNAPSHOT = join(import.meta.dirname, "fixtures/surface.txt");

async function operationLines([name, { fields, resultSchema }]) {
  const required = Object.keys(fields).filter((key) => fields[key].required);
  return [
    `operation ${name} requires [${required}]`,
    ...Object.entries(fields).flatMap(([key, { schema }]) =>
      (schema.enum ?? [schema.type]).map((kind) => `operation ${name} takes ${key}: ${kind}`),
    ),
    ...pathsOf(await resultSchema()).map((path) => `operation ${name} gives ${path}`),
  ];
}

const commandLines = ({ name, command }) => [
  `command ${name} requires [${[
    ...command.registeredArguments.filter(({ required }) => required).map((argument) => argument.name()),
    ...command.options.filter(({ mandatory }) => mandatory).map(({ long }) => long),
  ]}]`,
  ...command.options.map(({ long }) => `command ${name} ${long}`),
];

async function surface() {
  const settings = {
    top: { ...MAILROOM_KEYS, ...INHERITED_KEYS },
    board: { ...BOARD_KEYS, ...INHERITED_KEYS },
    agent: AGENT_KEYS,
    guard: GUARD_KEYS,
  };
  return [
    ...TOOLS.map((name) => `tool bulletin_${name}`),
    ...(await Promise.all(Object.entries(operations).map(operationLines))).flat(),
    ...Object.values(ERROR_CODES).flatMap((codes) => codes.map((code) => `error ${code}`)),
    ...Object.keys(manifest.bin).map((name) => `bin ${name}`),
    ...(await commandsOfProgram()).flatMap(commandLines),
    ...Object.entries(settings).flatMap(([level, keys]) =>
      Object.keys(keys).map((key) => `setting ${level} ${key}`),
    ),
    // Node adds the other two to any CommonJS module.
    ...Object.keys(await import(pathToFileURL(builtFile("index.js")).href))
      .filter((name) => !["default", "module.exports"].includes(name))
      .map((name) => `export ${name}`),
  ].toSorted();
}

it("keeps every public name that was ever released", async () => {
  const now = await surface();
  const released = readFileSync(SNAPSHOT, "utf8").split("\n").filter(Boolean);
  // This comes first, so that updating the snapshot can add lines but never drop one.
  expect(released.filter((line) => !now.includes(line))).toEqual([]);
  await expect(`${now.join("\n")}\n`).toMatchFileSnapshot(SNAPSHOT);
});

it("gives the hook the access that each command declares", async () => {
  const [, ...commands] = await commandsOfProgram();
  const table = commands.map(({ name, command }) => [name.replace("bulletin ", ""), accessOf(command)]);
  await expect(`${JSON.stringify(Object.fromEntries(table), null, 2)}\n`).toMatchFileSnapshot(
    "../../src/guards/hook/command-access.json",
  );
});
