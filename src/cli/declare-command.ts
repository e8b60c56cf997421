import { type Command, type CommandOptions, Option } from "commander";
import { type Flag, listFlags, uncapitalize } from "../board/arguments/flags.ts";
import type { CommandDeclaration } from "../board/operations/commands.ts";
import { readAttachments } from "../gate/read-attachments.ts";
import { collect, readText, requireText } from "./read-text.ts";
import type { Io } from "../common/terminal.ts";
import { operations } from "../board/operations/index.ts";
import type { CommandAccess } from "../guards/hook/own-commands.ts";

/** Sentences, in the style of commander's own help. */
const toHelp = (text: string): string => text.replace(/\.$/, "").split(". ").map(uncapitalize).join("; ");

const describe = ({ schema, help = schema.description }: Flag): string =>
  toHelp(schema.enum ? `${schema.enum.join(", ")}. ${help}` : help);

function addFlag(command: Command, field: Flag): void {
  const { flag, input, placeholder, required } = field;
  if (field.positional) {
    const word = input === "names" ? `${placeholder}...` : placeholder;
    command.argument(required ? `<${word}>` : `[${word}]`, describe(field));
    return;
  }
  const option = new Option(input === "switch" ? `--${flag}` : `--${flag} <${placeholder}>`, describe(field));
  if (["names", "items", "files"].includes(input)) option.argParser(collect);
  command.addOption(option.makeOptionMandatory(required && input !== "document"));
  if (input === "document")
    command.option(`--${flag}-file <file>`, `read the ${flag} from a file, or - for standard input`);
}

const declared = new WeakMap<Command, CommandAccess>();

/** Says which of an assistant's shell commands its hook lets through. `npm run docs` copies this to the hook. */
export function declareAccess(command: Command, access: CommandAccess["access"], { unguarded = false } = {}) {
  declared.set(command, { access, unguarded });
  return command;
}

/** A command that declares nothing is as its parent is, or else an operator's. */
export const accessOf = (command: Command): CommandAccess =>
  declared.get(command) ??
  (command.parent ? accessOf(command.parent) : { access: "operator", unguarded: false });

/** Adds a command with the declared arguments and flags. `read` gives what was typed, as the operation's arguments. */
export function declareCommand(
  parent: Command,
  name: string,
  { operation, description, fields, fixed, unguarded }: CommandDeclaration,
  options?: CommandOptions,
) {
  const command = parent.command(name, options).description(toHelp(description));
  const { access, readOnly } = operations[operation];
  declareAccess(command, readOnly ? "read" : access, { unguarded });
  const flags = listFlags(fields);
  for (const field of flags) addFlag(command, field);

  async function read(io: Io): Promise<Record<string, unknown>> {
    const args: Record<string, unknown> = { ...fixed };
    const words: unknown[] = [...command.processedArgs];
    const given = (flag: string) => command.getOptionValue(new Option(`--${flag}`).attributeName());
    for (const { name: argument, flag, input, positional, required } of flags) {
      let value = positional ? words.shift() : given(flag);
      if (input === "document")
        value = await (required ? requireText : readText)(flag, value, given(`${flag}-file`), io);
      if (input === "files" && value) value = await readAttachments(value as string[], io);
      if (value !== undefined) args[argument] = value;
    }
    return args;
  }
  return { command, read };
}
