import { createHash } from "node:crypto";
import type { Board } from "../board/board.ts";
import { messageOf } from "../common/errors.ts";
import { VERSION } from "../common/version.ts";
import type { Waker } from "../delivery/waker.ts";
import { appendNotices } from "../text/agenda.ts";
import { agentsOfKind, requireAgent } from "./agents.ts";
import { createNoticeCarrier } from "./carry-notices.ts";
import { MAX_OUTPUT_BYTES, type Output } from "./output.ts";
import { readReply, recordAnswer, unreadable } from "./record-answer.ts";
import { signedHeaders } from "./signature.ts";

const CONCURRENCY = 32;
/** The standard advises 15 to 30 seconds. */
const LIMIT_MS = 30_000;
/** Masking a path such as `/1` would garble a reply and hide nothing. */
const SHORTEST_SECRET = 8;

interface Message {
  key: string;
  type: string;
  data: { agentId: string; [field: string]: unknown };
}

/** Gives as much of the reply as came. No failure names the URL, whose path is often a secret. */
async function send(
  board: Board,
  { key, type, data }: Message,
  stop: AbortSignal,
  limitMs: number,
): Promise<Output> {
  const { url, secret } = requireAgent(board, data.agentId, "webhook");
  const now = new Date();
  const body = JSON.stringify({ type, timestamp: now.toISOString(), data });
  // An id may hold no dot, and a key can.
  const id = `msg_${createHash("sha256").update(key).digest("hex").slice(0, 32)}`;
  const headers = {
    "content-type": "application/json",
    "user-agent": `bulletin-tools/${VERSION}`,
    ...signedHeaders(secret, id, now.getTime(), body),
  };
  const ending = new AbortController();
  const end = (): void => ending.abort(new Error("the process that called it was ending"));
  const timer = setTimeout(() => ending.abort(new Error(`it gave no reply in ${limitMs / 1000} s`)), limitMs);
  stop.addEventListener("abort", end);
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  let reason: string | null = null;
  try {
    stop.throwIfAborted();
    const response = await fetch(url, {
      method: "POST",
      headers,
      body,
      redirect: "manual",
      signal: ending.signal,
    });
    const redirect = response.status >= 300 && response.status < 400;
    if (!response.ok)
      reason = `it replied ${response.status}${redirect ? ", and redirects are not followed" : ""}`;
    for await (const chunk of response.body ?? []) {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes > MAX_OUTPUT_BYTES) throw new Error("its reply is over the limit of 1 MB");
    }
  } catch (error) {
    const cause = error instanceof TypeError && error.cause ? error.cause : error;
    reason ??= messageOf(cause) || String((cause as NodeJS.ErrnoException).code);
  } finally {
    clearTimeout(timer);
    stop.removeEventListener("abort", end);
  }
  // Error pages often repeat the path that was asked for.
  const { pathname, search } = new URL(url);
  const text = new TextDecoder().decode(Buffer.concat(chunks));
  return {
    text,
    errors: "",
    cut: bytes > MAX_OUTPUT_BYTES,
    failure: reason && `The webhook failed: ${reason}`,
    secrets: [pathname.slice(1), search.slice(1)].filter(({ length }) => length >= SHORTEST_SECRET),
  };
}

export function webhookWaker(board: Board, limitMs = LIMIT_MS): Waker {
  const withNotices = createNoticeCarrier(board);
  return {
    name: "webhook",
    concurrency: CONCURRENCY,
    agents: () => agentsOfKind(board, "webhook"),
    wake: (wake, signal) =>
      withNotices(wake.agentId, async (notices, arrived) => {
        const { key, agentId, bulletinId, round, revision, tool, bulletin } = wake;
        const prompt = appendNotices(wake.prompt, notices);
        const data = { agentId, bulletinId, round, revision, tool, prompt, bulletin, notices };
        const output = await send(board, { key, type: "bulletin.wake", data }, signal, limitMs);
        const reading = readReply(wake, notices, output);
        if (output.failure === null || reading.answer) arrived();
        if (reading.answer?.position) {
          await recordAnswer(board, wake, reading.answer, output);
          return {};
        }
        if (output.failure !== null) throw unreadable(board, output.failure, output);
        if (!reading.answer && reading.attempted) throw unreadable(board, reading.fault, output);
        // Many receivers acknowledge with words or JSON of their own.
        return { answersLater: true };
      }),
    tell: ({ key, agentId, bulletinId, reason, text, bulletin }, signal) =>
      withNotices(agentId, async (notices, arrived) => {
        const data = { agentId, bulletinId, reason, text: appendNotices(text, notices), bulletin, notices };
        const { failure } = await send(board, { key, type: "bulletin.outcome", data }, signal, limitMs);
        if (failure !== null) throw new Error(failure);
        arrived();
      }),
  };
}
