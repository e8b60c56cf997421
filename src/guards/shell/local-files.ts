import { closeSync, constants, existsSync, openSync, readdirSync, readSync, statSync } from "node:fs";
import { dirname, join, parse, sep } from "node:path";
import { matchesWhole } from "../patterns.ts";

export const MAX_FILE_BYTES = 1024 * 1024;
const MOST_MATCHES = 1000;

/** The start of a regular file, or null if the path names none. A pipe or a device could block, or never end. */
export function readStart(path: string, mostBytes: number): { text: string; isWhole: boolean } | null {
  let descriptor: number | undefined;
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile()) return null;
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const bytes = Buffer.alloc(Math.min(stats.size, mostBytes));
    const text = new TextDecoder().decode(bytes.subarray(0, readSync(descriptor, bytes)));
    return { text: text.replaceAll("\r\n", "\n"), isWhole: stats.size <= mostBytes };
  } catch {
    return null;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Whether a shell would read a file that is run by its name. With no `#!` line, one reads any text. */
export function isShellScript(start: string): boolean {
  const [line = ""] = start.split("\n", 1);
  return line.startsWith("#!") ? /\b(?:ba|z|da|k|a)?sh\b|\bpwsh\b/.test(line) : !start.includes("\0");
}

/** The nearest folder, from this one up, that has an entry of this name. */
export function findAbove(folder: string, name: string): string | null {
  for (let each = folder; ; each = dirname(each)) {
    if (existsSync(join(each, name))) return each;
    if (each === dirname(each)) return null;
  }
}

function listNames(folder: string): string[] {
  try {
    return readdirSync(folder).toSorted();
  } catch {
    return [];
  }
}

/** The paths that a full path with `*` in it names. */
export function expandStars(path: string): string[] {
  if (!path.includes("*")) return [path];
  const { root } = parse(path);
  let paths = [root];
  for (const part of path.slice(root.length).split(sep)) {
    const fits = (name: string): boolean => !name.startsWith(".") && matchesWhole(part, name);
    paths = paths
      .flatMap((folder) =>
        (part.includes("*") ? listNames(folder).filter(fits) : [part]).map((name) => join(folder, name)),
      )
      .slice(0, MOST_MATCHES);
  }
  return paths;
}
