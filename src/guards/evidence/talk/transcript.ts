import { constants, readSync } from "node:fs";
import { type FileHandle, open, readdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { parseJson } from "../../../common/parse-json.ts";
import type { Env } from "../../../config/settings.ts";
import { DAY_MS } from "../../../core/policy.ts";
import type { Heard, Talk, TalkAddress } from "../sources.ts";
import { type Format, readClaude, readCodex, readGemini } from "./formats.ts";
import { asRecord, asText, startHearing, type Step } from "./hearing.ts";

const CHUNK_BYTES = 1 << 20;
/** Enough of a line to tell what it holds. */
const START_BYTES = 480;
/** A message may carry pasted images. */
const MOST_BYTES = { words: 8 << 20, trail: 1 << 20 };
const TRAIL_LINES = 60;

type Line = { kind: keyof typeof MOST_BYTES; from: number; to: number };

/** Gives the start and the place of each line, without ever holding a whole one. */
async function walkLines(
  file: FileHandle,
  signal: AbortSignal,
  visit: (start: string, from: number, to: number) => void,
): Promise<void> {
  // Each read overlaps the next, so a line that begins in it has its start there too.
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES + START_BYTES);
  let from = 0;
  let start: string | undefined;
  for (let offset = 0; ; offset += CHUNK_BYTES) {
    signal.throwIfAborted();
    const { bytesRead } = await file.read(buffer, 0, buffer.length, offset);
    const chunk = buffer.subarray(0, bytesRead);
    const end = Math.min(bytesRead, CHUNK_BYTES);
    for (let at = 0; at < end;) {
      const found = chunk.indexOf(10, at);
      start ??= chunk.toString("latin1", at, Math.min(at + START_BYTES, found < 0 ? bytesRead : found));
      if (found < 0 || found >= end) break;
      visit(start, from, offset + found);
      at = found + 1;
      from = offset + at;
      start = undefined;
    }
    if (bytesRead > CHUNK_BYTES) continue;
    if (start) visit(start, from, offset + bytesRead);
    return;
  }
}

function readLine(file: FileHandle, format: Format, { kind, from, to }: Line): Step[] {
  if (to - from > MOST_BYTES[kind])
    return [{ kind: "too_long", what: kind === "words" ? "message" : "output" }];
  const bytes = Buffer.allocUnsafe(to - from);
  const text = bytes.toString("utf8", 0, readSync(file.fd, bytes, 0, bytes.length, from));
  const row = parseJson(text);
  // The assistant may still be writing it.
  return row === undefined ? [] : format.read(asRecord(row));
}

/** Parses every line that may hold someone's words, and only the last of those that hold the trail. */
async function readFile(
  path: string,
  format: Format,
  signal: AbortSignal,
  hear: (step: Step, kind: Line["kind"]) => void,
): Promise<void> {
  // Opening a named pipe would otherwise wait for its writer.
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    if (!(await file.stat()).isFile()) throw new Error("The transcript is not a file.");
    const take = (line: Line): void => readLine(file, format, line).forEach((step) => hear(step, line.kind));
    const trail: Line[] = [];
    await walkLines(file, signal, (start, from, to) => {
      const kind = format.sort(start);
      if (kind === "words") take({ kind, from, to });
      else if (kind && trail.push({ kind, from, to }) > TRAIL_LINES) trail.shift();
    });
    trail.forEach(take);
  } finally {
    await file.close();
  }
}

/** Codex files a conversation under the local date on which it began, and its id starts with that time. */
async function findCodexFile(sibling: string, id: string): Promise<string | null> {
  const beganMs = Number.parseInt(id.replace("-", "").slice(0, 12), 16);
  for (const days of Number.isNaN(beganMs) ? [] : [0, -1, 1]) {
    const date = new Date(beganMs + days * DAY_MS).toISOString().slice(0, 10);
    const folder = join(dirname(sibling), "../../..", ...date.split("-"));
    const name = (await readdir(folder).catch(() => [])).find((each) => each.endsWith(`-${id}.jsonl`));
    if (name) return join(folder, name);
  }
  return null;
}

interface Reader {
  createFormat(): Format;
  /** For a subagent's call: the user's conversation, and the subagent's own. The hook is given one of them. */
  findBoth?(path: string, id: string, subagent: string): Promise<{ parent: string | null; own: string }>;
}

const READERS: Record<string, Reader> = {
  claude: {
    createFormat: readClaude,
    findBoth: async (path, _, subagent) => ({
      parent: path,
      own: join(path.replace(/\.jsonl$/, ""), "subagents", basename(`agent-${subagent}.jsonl`)),
    }),
  },
  codex: {
    createFormat: readCodex,
    findBoth: async (path, id) => ({ parent: await findCodexFile(path, id), own: path }),
  },
  // Its hook does not say that a call is a subagent's, and names the parent's transcript.
  gemini: { createFormat: readGemini },
};

async function readTranscript(
  { createFormat, findBoth }: Reader,
  { id, path, more = {} }: TalkAddress,
  signal: AbortSignal,
): Promise<Heard> {
  if (!path) throw new Error("The assistant keeps no transcript of it.");
  const { hear: hearAsIs, finish, lack } = startHearing();
  const hear = (step: Step): void =>
    hearAsIs(more.startedByAgent && step.kind === "said" ? { ...step, origin: "agent" } : step);
  const both = more.subagent ? await findBoth?.(path, id ?? "", more.subagent) : undefined;
  if (!both) {
    await readFile(path, createFormat(), signal, hear);
    return finish();
  }
  if (both.parent)
    await readFile(both.parent, createFormat(), signal, (step, kind) => kind === "words" && hear(step));
  else lack("The conversation that started this subagent was not found.");
  await readFile(both.own, createFormat(), signal, (step) => {
    if (step.kind !== "undone") hear(step.kind === "said" ? { ...step, origin: "agent" } : step);
  }).catch(() => lack("The subagent's own task and tool calls could not be read."));
  return finish();
}

/** Each is set in an agent's shell or in a wake, and not for a hook. A hook that has one inherited it from there. */
const AGENTS_VARIABLES = [
  "CLAUDE_CODE_EXECPATH",
  "CODEX_THREAD_ID",
  "GEMINI_CLI",
  "GEMINI_CLI_IN_SHELL",
  "OPENCLAW_SHELL",
  "BULLETIN_EVENT",
];

/** Where the conversation of a hook's event is kept. */
export function addressTranscript(host: string, event: Record<string, unknown>, env: Env): TalkAddress {
  const subagent = asText(event.agent_id);
  const isAgents = AGENTS_VARIABLES.some((name) => env[name]);
  return {
    host,
    id: asText(event.session_id) || null,
    path: asText(event.transcript_path) || null,
    more: { ...(subagent && { subagent }), ...(isAgents && { startedByAgent: "yes" }) },
  };
}

/** A coding assistant's conversation. Undefined if the address is another host's. */
export function openTranscript(address: TalkAddress): Talk | undefined {
  const reader = READERS[address.host];
  return reader && { address, read: (signal) => readTranscript(reader, address, signal) };
}
