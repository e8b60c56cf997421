import { createReadStream } from "node:fs";
import { tooLarge } from "../board/arguments/fields.ts";
import { MAX_BODY } from "../board/operations/common-fields.ts";
import { BulletinError, messageOf, usageError } from "../common/errors.ts";
import { readUpTo } from "../common/read-up-to.ts";
import type { Io } from "../common/terminal.ts";

/** Four bytes a character and a byte order mark: anything longer is over the limit, and is not read. */
const MAX_BYTES = 4 * MAX_BODY + 3;

async function readFile(path: string, name: string, io: Io): Promise<string> {
  try {
    const bytes = await readUpTo(path === "-" ? io.stdin : createReadStream(path), MAX_BYTES);
    if (!bytes) throw tooLarge(name, MAX_BODY, " characters");
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch (error) {
    if (error instanceof BulletinError) throw error;
    throw new BulletinError(
      "unreadable_file",
      `Could not read the ${name} from ${path === "-" ? "standard input" : path}: ${messageOf(error)}. ` +
        `Name a text file that is saved as UTF-8.`,
    );
  }
}

/** The text of `--name` or `--name-file`, where `-` is standard input. */
export async function readText(name: string, given: string | undefined, file: string | undefined, io: Io) {
  if (given !== undefined && file !== undefined)
    throw usageError(`Give --${name} or --${name}-file, not both.`);
  const path = given === "-" ? given : file;
  return path === undefined ? given : readFile(path, name, io);
}

export async function requireText(...args: Parameters<typeof readText>): Promise<string> {
  const text = await readText(...args);
  if (text === undefined) throw usageError(`Give the ${args[0]} with --${args[0]} or --${args[0]}-file.`);
  return text;
}

/** For a flag that may be repeated. */
export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];
