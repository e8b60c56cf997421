import { PassThrough } from "node:stream";
import { Command } from "commander";
import { main } from "../../src/cli/main.ts";

/** Every command of the real program, each with its full name. */
export async function commandsOfProgram() {
  const program = new Command();
  const sink = new PassThrough().resume();
  await main(["--version"], { env: {}, stdin: sink, stdout: sink, stderr: sink }, program);
  const walk = (command, name) => [
    { name, command },
    ...command.commands.flatMap((each) => walk(each, `${name} ${each.name()}`)),
  ];
  return walk(program, "bulletin");
}

/** The dotted path of every field that a JSON schema can hold. */
export function pathsOf(schema, prefix = "") {
  const nested = [...(schema.anyOf ?? []), ...(schema.items ? [schema.items] : [])];
  return [
    ...new Set([
      ...Object.entries(schema.properties ?? {}).flatMap(([name, each]) => [
        prefix + name,
        ...pathsOf(each, `${prefix}${name}.`),
      ]),
      ...nested.flatMap((each) => pathsOf(each, prefix)),
    ]),
  ];
}
