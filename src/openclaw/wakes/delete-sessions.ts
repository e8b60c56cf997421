import { setTimeout as delay } from "node:timers/promises";
import { messageOf } from "../../common/errors.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../core/policy.ts";
import type { Chore } from "../../delivery/courier.ts";
import { agentsOf } from "../host/host-config.ts";
import { type HostRuntime, PLUGIN_ID } from "../host/host.ts";
import { parseWakeSession } from "./wake-session.ts";

/** Each takes the host about a second, and a gateway that is stopping waits for the chore. */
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
