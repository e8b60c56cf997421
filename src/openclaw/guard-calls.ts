import { join } from "node:path";
import type { Board } from "../board/board.ts";
import { messageOf } from "../common/errors.ts";
import { readFileSync } from "node:fs";
import { type Guard, SETTINGS_FILE } from "../config/settings.ts";
import { holdCall } from "../guards/hold-call.ts";
import { isGuarded, matchGuards } from "../guards/match.ts";
import { readGuards } from "../guards/read-guards.ts";
import { sendingAlerts } from "../service/send-alerts.ts";
import { addressSession, openConversation } from "./conversation.ts";
import { findPlace, type Place } from "./find-place.ts";
import { createHostBoard } from "./host/host-board.ts";
import type { PluginApi, ToolCallEvent, ToolCallContext, ToolCallRuling } from "./host/host.ts";
import { parseWakeSession } from "./wakes/sessions.ts";

/**
 * OpenClaw's Codex runtime runs a call whose hook has not answered in 10 seconds, and its relay uses several of them.
 * Nothing tells a hook which runtime made the call, so these two keep every answer within 3 seconds.
 */
const WAIT_MS = 2000;
const GRACE_MS = 800;
/** Last of all hooks, so that a call which another plugin blocks uses no approval, and our `params` win. */
const HOOK_OPTIONS = { priority: -1_000_000, timeoutMs: 25_000 };

const block = (blockReason: string): ToolCallRuling => ({ block: true, blockReason });

/** The host runs the hook again for each tool that these call, and one call must not need two approvals. */
const isWrapper = ({ toolName, toolKind }: ToolCallEvent): boolean =>
  toolName === "tool_call" || toolKind === "code_mode_exec";

function mentionsGuards(home: string): boolean {
  try {
    // Without the NULs, a file that was saved as UTF-16 reads the same.
    const text = readFileSync(join(home, SETTINGS_FILE), "latin1").replaceAll("\0", "");
    return /^(?!\s*\/\/).*\bguards\b/im.test(text);
  } catch {
    return false;
  }
}

/** The last good guards. Throws if there never were any, and the broken file seems to set some. */
function findGuards(board: Board): Guard[] {
  try {
    return board.settings().guards;
  } catch {
    return mentionsGuards(board.home) ? readGuards(board.home, process.env) : [];
  }
}

/** `running` gives the service's board. There is none under `openclaw agent --local`, or before the service starts. */
export function registerGuards(api: PluginApi, running: () => Board | undefined): void {
  // It is asked only for its settings, so it never opens the database.
  let idle: Board | undefined;

  async function hold(
    { toolName: tool, params }: ToolCallEvent,
    context: ToolCallContext,
    place: Place,
  ): Promise<ToolCallRuling> {
    const { agentId, sessionKey, abortSignal } = context;
    if (!agentId)
      return block(
        "A guard holds this call, and OpenClaw did not say which agent made it, so it did not run.",
      );
    const talk = sessionKey
      ? openConversation(api.runtime, addressSession({ agentId, sessionKey }))
      : undefined;
    const causeId = parseWakeSession(sessionKey)?.bulletinId;
    const call = { agentId, tool, args: params, ...place, conversation: sessionKey, causeId, talk };
    const shared = running();
    const board = shared ?? sendingAlerts(createHostBoard(api));
    try {
      const verdict = await holdCall(board, call, {
        waitMs: WAIT_MS,
        graceMs: GRACE_MS,
        signal: abortSignal,
      });
      // Returning the arguments that were approved undoes any other plugin's rewrite of them.
      return verdict.allowed ? { params } : block(verdict.reason);
    } finally {
      // Closing waits for a database that may not answer, so the verdict does not wait for it.
      if (!shared) board.close().catch((error: unknown) => board.logUnexpected(error));
    }
  }

  const blockOnFault = (error: unknown): ToolCallRuling =>
    block(
      `Guards are set, and this call could not be checked, so it did not run. ${messageOf(error)} Tell your user.`,
    );

  api.on(
    "before_tool_call",
    (event, context) => {
      try {
        const guards = findGuards(running() ?? (idle ??= createHostBoard(api)));
        const call = { agentId: context.agentId ?? null, tool: event.toolName, args: event.params };
        if (isWrapper(event) || !isGuarded(guards, call)) return undefined;
        // The folder says which scripts the call would run.
        const place = findPlace(api.runtime, event, context);
        if (matchGuards(guards, { ...call, ...place }).length === 0) return undefined;
        return hold(event, context, place).catch(blockOnFault);
      } catch (error) {
        return blockOnFault(error);
      }
    },
    HOOK_OPTIONS,
  );
}
