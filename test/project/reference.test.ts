import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { operations, TOOLS } from "../../src/board/operations/index.ts";
import { FullBulletinSchema } from "../../src/board/operations/results.ts";
import { ERROR_CODES } from "../../src/common/error-codes.ts";
import { AnswerSchema, ConditionSchema, SummarySchema } from "../../src/account/views/schemas.ts";
import { commandsOfProgram } from "./definitions.ts";

const MARKER = "<!-- The rest is generated from the definitions: npm run docs -->\n";

const code = (text) => `\`${text}\``;
const cell = (text) =>
  text
    .replaceAll("|", "\\|")
    .replaceAll("\n", " ")
    .replace(/(`[^`]*`)|[<*]/g, (all, span) => span ?? `\\${all}`);
const table = (heads, rows) =>
  rows.length === 0
    ? ""
    : [heads, heads.map(() => "---"), ...rows].map((row) => `| ${row.map(cell).join(" | ")} |`).join("\n");
const blocks = (...parts) => parts.flat().filter(Boolean).join("\n\n");

function expectPage(name, generated) {
  const path = join(import.meta.dirname, "../../docs", name);
  const [written] = readFileSync(path, "utf8").split(MARKER);
  return expect(`${written}${MARKER}\n${generated}\n`).toMatchFileSnapshot(path);
}

function typeOf(schema) {
  if (schema.anyOf) return [...new Set(schema.anyOf.map(typeOf))].join(" or ");
  if (schema.enum) return schema.enum.map(code).join(", ");
  if (schema.items) return `list of ${typeOf(schema.items)}`;
  const keys = Object.keys(schema.properties ?? {});
  return keys.length > 0 && keys.length <= 6 ? code(`{${keys.join(", ")}}`) : schema.type;
}

const fieldTable = ({ properties }, except = {}) =>
  table(
    ["Field", "Type", "Note"],
    Object.entries(properties)
      .filter(([name]) => !(name in except))
      .map(([name, schema]) => [code(name), typeOf(schema), schema.description ?? ""]),
  );

async function describeOperation(title, { description, access, fields, resultSchema }) {
  const rows = Object.entries(fields).map(([name, { schema, required, unlisted }]) => [
    code(name) + (required ? " (required)" : "") + (unlisted ? " †" : ""),
    typeOf(schema),
    schema.description,
  ]);
  const adds = Object.keys((await resultSchema()).properties)
    .map(code)
    .join(", ");
  return blocks(
    `### ${code(title)}`,
    cell(description) + (access === "operator" ? " For operators." : ""),
    table(["Argument", "Type", "Meaning"], rows),
    `An \`ok\` result adds ${adds}.`,
  );
}

it("the reference for tools is up to date", async () => {
  const others = Object.keys(operations).filter((name) => !TOOLS.includes(name));
  const generated = blocks(
    "## Error codes",
    table(
      ["Kind", "Codes"],
      Object.entries(ERROR_CODES).map(([kind, codes]) => [kind, codes.map(code).join(", ")]),
    ),
    "## The five tools",
    await Promise.all(TOOLS.map((name) => describeOperation(`bulletin_${name}`, operations[name]))),
    "## Other operations",
    await Promise.all(others.map((name) => describeOperation(name, operations[name]))),
    "## Objects",
    "### A summary",
    fieldTable(SummarySchema),
    "### What a full bulletin adds",
    fieldTable(FullBulletinSchema, SummarySchema.properties),
    "### An answer",
    fieldTable(AnswerSchema),
    "### A condition",
    fieldTable(ConditionSchema),
  );
  await expectPage("tools.md", generated);
});

it("the reference for commands is up to date", async () => {
  const sections = (await commandsOfProgram()).map(({ name, command }) =>
    blocks(
      `## ${code(`${name} ${command.usage().replace("[options]", "")}`.replace(/ +/g, " ").trim())}`,
      cell(command.description())
        .replace(/^./, (letter) => letter.toUpperCase())
        .replace(/\.?$/, "."),
      table(
        ["Flag", "Meaning"],
        command.options
          .filter(({ hidden }) => !hidden)
          .map(({ flags, description, mandatory }) => [
            code(flags) + (mandatory ? " (required)" : ""),
            description,
          ]),
      ),
    ),
  );
  await expectPage("commands.md", blocks(sections));
});
