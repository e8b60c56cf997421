import { readFileSync, statSync } from "node:fs";
import JSON5 from "json5";
import { BulletinError, messageOf } from "../common/errors.ts";

const MAX_FILE_BYTES = 1024 * 1024;

export const invalidSettings = (where: string, problem: string): BulletinError =>
  new BulletinError("invalid_settings", `${where}: ${problem}`);

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** A settings file's text, or null if there is no such file. */
export function readText(path: string): string | null {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return null;
    if (!stats.isFile()) throw invalidSettings(path, "this is not a file. Move it out of the way.");
    if (stats.size > MAX_FILE_BYTES) {
      throw invalidSettings(path, `it has ${stats.size} bytes, and the limit is 1 MB. Make it smaller.`);
    }
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    if (error instanceof BulletinError) throw error;
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOTDIR") return null;
    if (code === "ERR_ENCODING_INVALID_ENCODED_DATA") {
      throw invalidSettings(path, "it is not UTF-8 text. Save it again with the encoding UTF-8.");
    }
    throw invalidSettings(path, `it cannot be read (${messageOf(error)}). Check its owner and permissions.`);
  }
}

function parse(path: string, text: string): unknown {
  if (text.trim() === "") throw invalidSettings(path, "the file is empty. Write {} in it, or delete it.");
  try {
    return JSON5.parse(text);
  } catch (error) {
    const { lineNumber, columnNumber } = error as { lineNumber?: number; columnNumber?: number };
    const cause = messageOf(error).replace(/^JSON5: | at \d+:\d+$/g, "");
    throw invalidSettings(
      `${path}, line ${lineNumber}, column ${columnNumber}`,
      `${cause}. Look there for a missing comma or bracket, or for text that lacks straight quotes ("…").`,
    );
  }
}

// In valid JSON5: a comment, a string, a bare word or a bracket or colon.
export const TOKEN =
  /\/\/.*|\/\*[^]*?\*\/|"[^"\\]*(?:\\[^][^"\\]*)*"|'[^'\\]*(?:\\[^][^'\\]*)*'|[^\s,:[\]{}"'/]+|[{}:]/g;

export const isRemark = (key: string): boolean => /^(\/\/|[#$_])/.test(key);

/** The parser would keep only the later of two equal keys, and say nothing. */
function checkRepeatedKeys(path: string, text: string): void {
  const objects: Set<string>[] = [];
  let previous = "";
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token === "{") objects.push(new Set());
    else if (token === "}") objects.pop();
    else if (token === ":") {
      const key = previous.replace(/^["']|["']$/g, "");
      if (objects.at(-1)?.has(key) && !isRemark(key)) {
        const line = text.slice(0, index).split("\n").length;
        throw invalidSettings(`${path}, line ${line}`, `"${key}" is given twice. Keep one of them.`);
      }
      objects.at(-1)?.add(key);
    } else if (!token.startsWith("/")) previous = token;
  }
}

/**
 * A JSON5 file's value, or undefined if there is no such file. Numbers come back as the text that was
 * typed: a double would round a Discord id and drop the plus of a phone number.
 */
export function readJson5(path: string): unknown {
  const text = readText(path);
  if (text === null) return undefined;
  parse(path, text);
  checkRepeatedKeys(path, text);
  return JSON5.parse(text.replace(TOKEN, (token) => (/^[-+.\d]/.test(token) ? `"${token}"` : token)));
}

/** One of OpenClaw's files, which follows OpenClaw's rules and not ours. */
export function readHostJson5(path: string): unknown {
  const text = readText(path);
  return text === null ? undefined : parse(path, text);
}
