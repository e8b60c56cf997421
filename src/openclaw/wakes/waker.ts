import { readReply, recordAnswer, explainUnreadable } from "../../agents/replies/record.ts";
import { promptFor } from "../../agents/send.ts";
import type { Board } from "../../board/board.ts";
import { messageOf } from "../../common/errors.ts";
import { hasWaker } from "../../config/outside-agents.ts";
import { MINUTE_MS } from "../../core/policy.ts";
import { type Wake, WakeFailure, type Waker, type WakeReport } from "../../delivery/waker.ts";
import { missingHookSetting } from "../host/host-config.ts";
import type { HostRuntime, SessionMessage, SessionRef } from "../host/host.ts";
import { requireSubagent } from "./runs.ts";
import { deleteSession, formatSessionKey, formatWakeLabel, type WakeSession } from "./sessions.ts";
import { createTeller } from "./tell.ts";
import type { WakeReply } from "./wake-route.ts";
import { wakeTurn, type WakeWays } from "./wake-turn.ts";

const RECENT_MESSAGES = 10;

type Run = { runId: string; sessionKey: string };

/**
 * Codex, and command-line backends whose own tools are always on, refuse before any model call.
 * The host gives the refusal no code.
 */
const refusesToNarrow = (error: string | undefined): boolean =>
  error?.includes("cannot enforce before_prompt_build") ?? false;

const joinText = ({ content = "" }: SessionMessage): string =>
  typeof content === "string"
    ? content
    : content.flatMap(({ type, text }) => (type === "text" ? [text] : [])).join("\n");

/** The run's result cuts a long reply and marks it so. The transcript has it whole, but some runtimes write that late. */
async function readLastReply(runtime: HostRuntime, { runId, sessionKey }: Run): Promise<string> {
  const subagent = requireSubagent(runtime);
  const text = (await subagent.waitForRun({ runId, timeoutMs: 1000 })).terminalReply?.text ?? "";
  if (text !== "" && !text.endsWith("…")) return text;
  const { messages } = await subagent.getSessionMessages({ sessionKey, limit: RECENT_MESSAGES });
  const last = messages.findLast(({ role }) => role === "assistant");
  return last ? joinText(last) : text;
}

/** Takes the answer from the last thing that the agent said, by the rules for a command's output. */
async function recordReply(
  runtime: HostRuntime,
  board: Board,
  wake: Wake,
  run: Run,
  signal: AbortSignal,
): Promise<void> {
  const output = { text: await readLastReply(runtime, run), errors: "", cut: false, failure: null };
  const reading = readReply(wake, [], output);
  if (reading.answer) await recordAnswer(board, wake, reading.answer, output, signal);
  else if (wake.bulletin.waitingOn !== "nobody") throw await explainUnreadable(board, reading.fault, output);
}

/** A wake has a session to itself, so the session's figures are the wake's. */
function readWakeReport(runtime: HostRuntime, session: SessionRef): WakeReport {
  const entry = runtime.agent.session.getSessionEntry(session);
  if (!entry) return {};
  const { modelProvider, model, inputTokens = 0, outputTokens, cacheRead = 0, cacheWrite = 0 } = entry;
  return {
    model: model && modelProvider ? `${modelProvider}/${model}` : model,
    // The host counts cached input apart, and writes 0 where a provider reports nothing or a model has no price.
    usage: {
      inputTokens: inputTokens + cacheRead + cacheWrite || null,
      outputTokens: outputTokens || null,
      cost: entry.estimatedCostUsd || null,
    },
  };
}

/** As many as the host's `subagent` lane runs at once. */
const CONCURRENCY = 8;
/** A turn may outlast its round by this much, since a late objection is still kept. */
const GRACE_MS = 5 * MINUTE_MS;
/** The longest delay that Node's timers accept. A longer one fires at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

export interface HostWaker extends Waker {
  isWaking(agentId: string): boolean;
  /** Tells it of a bulletin tool that was called with success in this session. */
  noteCall(sessionKey: string | undefined, name: string): void;
}

interface Surroundings {
  board: Board;
  busy(): string[];
  warn(message: string): void;
}

/** A bulletin's outcome comes to the session that posted it, and a full wake may answer after work that it left running. */
const isStillNeeded = (mode: WakeSession["mode"], calls: Set<string>): boolean =>
  calls.has("post") || (mode === "full" && !calls.has("respond") && !calls.has("critique"));

function explainFailure(reply: WakeReply, stopping: AbortSignal, overdue: AbortSignal): string {
  if (stopping.aborted) return "The gateway stopped during its turn.";
  if (overdue.aborted) return "Its turn was still running long after the deadline, and was cancelled.";
  return reply.ok ? `Its turn failed: ${reply.payload.error}` : reply.error.message;
}

export function createHostWaker(ways: WakeWays, { board, busy, warn }: Surroundings): HostWaker {
  const { runtime } = ways;
  const inHand = new Set<Wake>();
  const callsBySession = new Map<string | undefined, Set<string>>();

  async function wakeIn(mode: WakeSession["mode"], wake: Wake, stopping: AbortSignal): Promise<WakeReport> {
    const { agentId, key } = wake;
    const label = formatWakeLabel({ ...wake, mode }, key);
    const sessionKey = formatSessionKey(agentId, label);
    const overdue = AbortSignal.timeout(Math.min(Math.ceil(wake.timeLeftMs) + GRACE_MS, MAX_TIMER_MS));
    const turn =
      mode === "toolless"
        ? { task: promptFor(wake, []), idempotencyKey: `${key}-toolless` }
        : { task: wake.prompt, idempotencyKey: key };
    const calls = new Set<string>();
    callsBySession.set(sessionKey, calls);

    const reply = await wakeTurn(
      ways,
      { ...turn, agentId, label, wait: true },
      AbortSignal.any([stopping, overdue]),
    );
    try {
      if (reply.ok && mode === "focused" && refusesToNarrow(reply.payload.error))
        return await wakeIn("toolless", wake, stopping);
      const report = reply.ok ? readWakeReport(runtime, { agentId, sessionKey }) : {};
      if (!reply.ok || reply.payload.status !== "ok")
        throw new WakeFailure(explainFailure(reply, stopping, overdue), report);
      if (mode === "toolless") {
        await recordReply(runtime, board, wake, reply.payload, stopping).catch((error: unknown) => {
          throw new WakeFailure(messageOf(error), {
            ...(error instanceof WakeFailure && error.facts),
            ...report,
          });
        });
      }
      return report;
    } finally {
      callsBySession.delete(sessionKey);
      // Deleting its session is also the host's way to cancel a run. One that a stop cut short, the host resumes.
      const isOver = overdue.aborted || !isStillNeeded(mode, calls);
      if (reply.ok && isOver && !stopping.aborted) void deleteSession(runtime, sessionKey, warn);
    }
  }

  return {
    name: "OpenClaw",
    concurrency: CONCURRENCY,
    // A command or a webhook in the settings says how that agent wants to be woken.
    agents: () => board.hostAgents().filter((id) => !hasWaker(board.settings().agents.get(id))),
    busy,
    isWaking: (agentId) => [...inHand].some((wake) => wake.agentId === agentId),
    noteCall: (sessionKey, name) => callsBySession.get(sessionKey)?.add(name),
    async wake(wake, signal) {
      const mode = missingHookSetting(runtime.config.current()) ? "full" : wake.mode;
      inHand.add(wake);
      return wakeIn(mode, wake, signal).finally(() => inHand.delete(wake));
    },
    tell: createTeller(runtime),
  };
}
