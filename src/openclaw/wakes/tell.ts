import { BulletinError, messageOf } from "../../common/errors.ts";
import { DAY_MS, MINUTE_MS } from "../../core/policy.ts";
import type { Tell, Waker } from "../../delivery/waker.ts";
import { mainSessionOf, resolveStoredSession } from "../host/host-config.ts";
import type { HostRuntime, SessionMessage, SessionRef } from "../host/host.ts";
import { hasEnded, hasStarted, requireSubagent, runEnded } from "./runs.ts";
import { digestOf } from "./sessions.ts";

const RECENT_MESSAGES = 100;
const HEARTBEAT_PATIENCE_MS = 10 * MINUTE_MS;

type Message = SessionMessage & { usage?: { totalTokens?: number } };

/** The host does not know conversations from other transports, so those use the agent's main session. */
function sessionOf({ agentId, conversation }: Tell): SessionRef {
  const own = conversation?.startsWith(`agent:${agentId}:`) ? conversation : null;
  return { agentId, sessionKey: own ?? mainSessionOf(agentId) };
}

/** The messages since the outcome was put to the session, or none if it was not. */
async function readSinceTold(
  runtime: HostRuntime,
  { sessionKey }: SessionRef,
  runPrefix: string,
): Promise<Message[]> {
  const { messages } = await requireSubagent(runtime).getSessionMessages({
    sessionKey,
    limit: RECENT_MESSAGES,
  });
  const at = messages.findIndex(
    ({ role, idempotencyKey }) => role === "user" && idempotencyKey?.startsWith(runPrefix),
  );
  return at < 0 ? [] : messages.slice(at);
}

const endsTurn = ({ role, stopReason }: Message): boolean => role === "assistant" && stopReason === "stop";

/** The session holds other turns too, so its own figures are not this turn's. */
function countTokens(messages: Message[]): number | undefined {
  const turn = messages.slice(0, messages.findIndex(endsTurn) + 1 || undefined);
  return turn.reduce((sum, { usage }) => sum + (usage?.totalTokens ?? 0), 0) || undefined;
}

/** The turn is in the user's own conversation, so it is never cancelled. Past its time, it only gives up its slot. */
function limitTurn({ move }: Tell, stopping: AbortSignal): AbortSignal {
  if (!move) return stopping;
  return AbortSignal.any([stopping, AbortSignal.timeout(Math.ceil(Math.min(move.timeLeftMs, DAY_MS)))]);
}

/** The host keeps system events in memory alone, so only the end of a turn shows that one arrived. */
async function tellByHeartbeat(runtime: HostRuntime, session: SessionRef, told: Tell, stopping: AbortSignal) {
  const signal = AbortSignal.any([stopping, AbortSignal.timeout(HEARTBEAT_PATIENCE_MS)]);
  signal.throwIfAborted();
  let unwatch: (() => void) | undefined;
  await new Promise<void>((resolve, reject) => {
    let runId: string | undefined;
    unwatch = runtime.events.onAgentEvent((event) => {
      const isPosters = event.agentId === session.agentId && event.sessionKey === session.sessionKey;
      if (hasStarted(event) && isPosters) runId = event.runId;
      if (!hasEnded(event) || event.runId !== runId) return;
      if (event.data.phase === "end") resolve();
      else reject(new Error("its turn failed."));
    });
    signal.addEventListener("abort", () => reject(new Error("no turn followed.")), { once: true });
    runtime.system.enqueueSystemEvent(told.text, { ...session, contextKey: `bulletin:${told.key}` });
    runtime.system.requestHeartbeat({
      ...session,
      source: "background-task",
      intent: "immediate",
      reason: "background-task",
      // As with a run, the reply goes on to the conversation's chat.
      heartbeat: { target: "last" },
    });
  }).finally(() => unwatch?.());
}

/** Gives the poster a turn in the conversation that it posted from. The host queues it behind one under way. */
export function createTeller(runtime: HostRuntime): Waker["tell"] {
  // The host answers a repeated run id with the first run's result, so a failed one needs a new id.
  const failedRuns = new Map<string, number>();

  return async (told, stopping) => {
    const signal = limitTurn(told, stopping);
    const session = sessionOf(told);
    const stored = resolveStoredSession(runtime.config.current(), session);
    const runPrefix = `bulletin-outcome-${digestOf(`${told.bulletinId}/${told.key}`)}`;
    const failures = failedRuns.get(runPrefix) ?? 0;
    let runId: string;
    try {
      // A crash can come after the poster's turn and before it is recorded.
      if ((await readSinceTold(runtime, session, runPrefix)).some(endsTurn))
        return void failedRuns.delete(runPrefix);
      ({ runId } = await requireSubagent(runtime).run({
        sessionKey: session.sessionKey,
        message: told.text,
        idempotencyKey: `${runPrefix}-${failures}`,
        // The reply goes on to the conversation's chat. Asked to deliver where there is none, the host throws.
        deliver: runtime.agent.session.getSessionEntry(stored)?.delivery?.kind === "external",
      }));
    } catch (refused) {
      return tellByHeartbeat(runtime, stored, told, signal).catch((error: unknown) => {
        throw new BulletinError(
          "tell_failed",
          `subagent.run(): ${messageOf(refused)} | heartbeat: ${messageOf(error)}`,
        );
      });
    }
    failedRuns.set(runPrefix, failures + 1);
    await runEnded(runtime, runId, signal);
    failedRuns.delete(runPrefix);
    if (!told.move) return undefined;
    // A bill that cannot be read is no reason to repeat the turn.
    return {
      tokens: await readSinceTold(runtime, session, `${runPrefix}-${failures}`).then(
        countTokens,
        () => undefined,
      ),
    };
  };
}
