import { createHash } from "node:crypto";
import type { Board } from "../board/board.ts";
import { messageOf } from "../core/errors.ts";
import { readUpTo } from "../core/read-up-to.ts";
import { VERSION } from "../core/version.ts";
import type { Waker } from "../delivery/waker.ts";
import { agentsOfKind, requireAgent } from "./agents.ts";
import { MAX_OUTPUT_BYTES, objectIn, recordAnswer, takesPosition } from "./printed-answer.ts";
import { signedHeaders } from "./signature.ts";

const CONCURRENCY = 32;
/** The standard advises 15 to 30 seconds. */
const LIMIT_MS = 30_000;

interface Message {
  key: string;
  type: string;
  data: { agentId: string; [field: string]: unknown };
}

async function textOf({ body }: Response): Promise<string> {
  const bytes = await readUpTo(body ?? [], MAX_OUTPUT_BYTES);
  if (!bytes) throw new Error("its reply is over the limit of 1 MB");
  return new TextDecoder().decode(bytes);
}

/** No failure names the URL, whose path is often a secret. */
async function send(board: Board, { key, type, data }: Message, stop: AbortSignal, limitMs: number) {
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
  try {
    stop.throwIfAborted();
    const response = await fetch(url, {
      method: "POST",
      headers,
      body,
      redirect: "manual",
      signal: ending.signal,
    });
    if (response.ok) return await textOf(response);
    await response.body?.cancel();
    const redirect = response.status >= 300 && response.status < 400;
    throw new Error(`it replied ${response.status}${redirect ? ", and redirects are not followed" : ""}`);
  } catch (error) {
    const cause = error instanceof TypeError && error.cause ? error.cause : error;
    const reason = messageOf(cause) || (cause as NodeJS.ErrnoException).code;
    throw new Error(`The webhook failed: ${reason}`, { cause: error });
  } finally {
    clearTimeout(timer);
    stop.removeEventListener("abort", end);
  }
}

export const webhookWaker = (board: Board, limitMs = LIMIT_MS): Waker => ({
  name: "webhook",
  concurrency: CONCURRENCY,
  agents: () => agentsOfKind(board, "webhook"),
  async wake(wake, signal) {
    const { key, agentId, bulletinId, round, revision, tool, prompt, bulletin } = wake;
    const data = { agentId, bulletinId, round, revision, tool, prompt, bulletin };
    const reply = objectIn(await send(board, { key, type: "bulletin.wake", data }, signal, limitMs));
    // Many receivers acknowledge with JSON of their own.
    if (!reply || !takesPosition(reply)) return { answersLater: true };
    await recordAnswer(board, wake, reply);
    return {};
  },
  async tell({ key, agentId, bulletinId, reason, text, bulletin }, signal) {
    const data = { agentId, bulletinId, reason, text, bulletin };
    await send(board, { key, type: "bulletin.outcome", data }, signal, limitMs);
  },
});
