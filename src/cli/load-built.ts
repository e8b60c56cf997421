// Compiling takes longer than most commands do, so the commands keep V8's compiled code between runs.
// Node's own cache needs Node 22. The libraries for Node 20 break `import()`, and hand V8 a damaged file unchecked.

import { lstatSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { Script } from "node:vm";
import zlib from "node:zlib";

/** Compiled code, by the checksum of its chunk's path and text. */
type Compiled = Map<number, Buffer>;

const WORD_BYTES = 4;

function toWord(value: number): Buffer {
  const word = Buffer.alloc(WORD_BYTES);
  word.writeUInt32LE(value);
  return word;
}

/** It differs between builds of Node, which may share a version of V8 and still not run each other's code. */
const checksumOf = (body: Buffer): number =>
  zlib.crc32(body, zlib.crc32(`${process.version} ${process.arch} ${process.execPath}`));

/** Whoever can write to the cache can run code as this user. Windows has no such modes, and a private home. */
function isPrivate(path: string): boolean {
  const { uid, mode } = lstatSync(path);
  return !process.geteuid || (uid === process.geteuid() && (mode & 0o077) === 0);
}

/** The file is a checksum, and then each chunk's key, length and code. V8 would crash on damaged code. */
function readCache(file: string): Compiled {
  const compiled: Compiled = new Map();
  if (!isPrivate(dirname(file)) || !isPrivate(file)) return compiled;
  const bytes = readFileSync(file);
  if (bytes.readUInt32LE() !== checksumOf(bytes.subarray(WORD_BYTES))) return compiled;
  for (let at = WORD_BYTES; at < bytes.length;) {
    const start = at + 2 * WORD_BYTES;
    const end = start + bytes.readUInt32LE(at + WORD_BYTES);
    compiled.set(bytes.readUInt32LE(at), bytes.subarray(start, end));
    at = end;
  }
  return compiled;
}

function writeCache(file: string, scripts: Map<number, Script>): void {
  // Under sudo, the home may be another user's, who could then not write to the folders made here.
  if (process.geteuid && lstatSync(`${homedir()}/`).uid !== process.geteuid()) return;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  if (!isPrivate(dirname(file))) return;
  const body = Buffer.concat(
    [...scripts].flatMap(([key, script]) => {
      const code = script.createCachedData();
      return [toWord(key), toWord(code.length), code];
    }),
  );
  const draft = `${file}.${process.pid}`;
  try {
    writeFileSync(draft, Buffer.concat([toWord(checksumOf(body)), body]), { mode: 0o600, flag: "wx" });
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** A cache that is missing, damaged or read-only costs only time. */
function ifPossible<Result>(step: () => Result): Result | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}

/**
 * Loads the chunk at `path`, and the chunks that it requires, now or later. Each `command` has its own cache,
 * which holds the functions that it ran.
 */
export function loadBuilt(path: string, command = ""): unknown {
  const folder = dirname(path);
  const requireOutside = createRequire(path);
  // Node 21 and the first two releases of 22 have no checksum.
  if (!zlib.crc32) return requireOutside(path);
  const name = `${/^[a-z-]+$/.test(command) ? command : "help"}-node${Number.parseInt(process.versions.node)}`;
  const findCache = (): string => join(homedir(), ".cache", "bulletin-tools", "compiled", name);
  const compiled = ifPossible(() => readCache(findCache()));
  const scripts = new Map<number, Script>();
  const modules = new Map<string, { exports: unknown }>();
  let isOutdated = false;

  function run(filename: string): { exports: unknown } {
    const source = readFileSync(filename, "utf8");
    const key = zlib.crc32(source, zlib.crc32(filename));
    const cachedData = compiled?.get(key);
    const script = new Script(`(function (module, exports, require, __filename) {${source}\n})`, {
      filename,
      cachedData,
    });
    isOutdated ||= !cachedData || script.cachedDataRejected === true;
    scripts.set(key, script);
    const module = { exports: {} };
    script.runInThisContext()(module, module.exports, requireChunk, filename);
    return module;
  }

  /** Chunks share one folder, and the bundler lets none require another in a circle. */
  function requireChunk(id: string): unknown {
    if (!id.startsWith("./")) return requireOutside(id);
    const module = modules.get(id) ?? run(join(folder, id));
    modules.set(id, module);
    return module.exports;
  }

  // A run that failed, such as on a misspelt command, says little of what the next will need.
  process.on("exit", () => {
    if (isOutdated && !process.exitCode) ifPossible(() => writeCache(findCache(), scripts));
  });
  return requireChunk(`./${basename(path)}`);
}
