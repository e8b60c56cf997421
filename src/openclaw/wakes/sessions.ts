import { createHash } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { messageOf } from "../../common/errors.ts";
import type { WakeMode } from "../../config/settings.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../core/policy.ts";
import type { Chore } from "../../delivery/courier.ts";
import { agentsOf } from "../host/host-config.ts";
import { type HostRuntime, PLUGIN_ID } from "../host/host.ts";

/**
 * What a wake's session key says about it. The key is the only record that the hooks and tools
 * consult, so a wake stays narrowed across a restart and in every copy of the plugin.
 */
export interface WakeSession {
  bulletinId: string;
  round: "discussion" | "critique";
  /** `toolless` stands in for `focused` on a runtime that cannot narrow a turn's tools. */
  mode: WakeMode | "toolless";
}

const WAKE_KEY =
  /^agent:[^:]+:bulletin:((?:[a-z0-9.-]|_[0-9a-f]+_)+):(discussion|critique):(focused|full|toolless):[0-9a-f]+$/;

// The host lower-cases session keys, and an id given with --id can hold any character.
const encode = (id: string): string =>
  id.replace(/[^a-z0-9.-]/g, (unit) => `_${unit.charCodeAt(0).toString(16)}_`);
const decode = (text: string): string =>
  text.replace(/_([0-9a-f]+)_/g, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));

export const digestOf = (text: string): string =>
  createHash("sha256").update(text).digest("hex").slice(0, 16);

export const formatSessionKey = (agentId: string, label: string): string =>
  `agent:${agentId}:bulletin:${label}`;

/** Each attempt has a session of its own, so it never pays for an earlier one's history. */
export const formatWakeLabel = ({ bulletinId, round, mode }: WakeSession, attemptKey: string): string =>
  [encode(bulletinId), round, mode, digestOf(attemptKey)].join(":");

export function parseWakeSession(sessionKey: string | undefined): WakeSession | null {
  const [, id, round, mode] = WAKE_KEY.exec(sessionKey ?? "") ?? [];
  if (id === undefined) return null;
  return {
    bulletinId: decode(id),
    round: round === "critique" ? "critique" : "discussion",
    mode: mode === "full" || mode === "toolless" ? mode : "focused",
  };
}

/** Each deletion takes the host about a second, and a gateway that is stopping waits for the chore. */
const MOST_AT_ONCE = 5;
/** The host still writes to a session just after its run has ended, and refuses a deletion that crosses that. */
const SETTLE_MS = 3000;
const SWEEP_MS = MINUTE_MS;

export async function deleteSession(
  runtime: HostRuntime,
  sessionKey: string,
  warn: (message: string) => void,
): Promise<void> {
  const attempt = async () => runtime.subagent?.deleteSession({ sessionKey });
  await attempt()
    .catch(() => delay(SETTLE_MS, undefined, { ref: false }).then(attempt))
    .catch((error: unknown) => warn(`The session ${sessionKey} could not be deleted: ${messageOf(error)}`));
}

/** Deletes the sessions that outlived their wakes, through a crash or by being kept, once they have been idle for a day. */
export function deleteIdleSessionsChore(runtime: HostRuntime, warn: (message: string) => void): Chore {
  let idle: string[] = [];
  let listedAtMs = 0;

  const listIdle = (): string[] =>
    agentsOf(runtime.config.current())
      .flatMap((agentId) => runtime.agent.session.listSessionEntries({ agentId, readOnly: true }))
      .filter(
        ({ sessionKey, entry }) =>
          parseWakeSession(sessionKey) &&
          entry.pluginOwnerId === PLUGIN_ID &&
          entry.updatedAt < Date.now() - DAY_MS,
      )
      .map(({ sessionKey }) => sessionKey);

  return {
    everyMs: SWEEP_MS,
    async run() {
      if (Date.now() - listedAtMs >= HOUR_MS) [listedAtMs, idle] = [Date.now(), listIdle()];
      for (const sessionKey of idle.splice(0, MOST_AT_ONCE)) await deleteSession(runtime, sessionKey, warn);
    },
  };
}
