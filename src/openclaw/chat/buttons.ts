import type { Board } from "../../board/board.ts";
import { listShownAlerts } from "../../chat/alerts/shown.ts";
import { findSettingsObstacle, type Obstacle } from "../../chat/buttons/obstacle.ts";
import type { Button } from "../../chat/format/message.ts";
import { messageOf } from "../../common/errors.ts";
import type { Env } from "../../config/settings.ts";
import { DAY_MS, MINUTE_MS } from "../../core/policy.ts";
import type { Chore } from "../../delivery/courier.ts";
import { findHostObstacle } from "./host-bot.ts";

const LOOK_MS = 1000;
const RENEW_MS = 10 * MINUTE_MS;

/** The host passes on a Discord tap only while its button is in a registry, which keeps it a day at most. */
export async function registerWithDiscord(buttons: Button[]): Promise<void> {
  const { registerBuiltDiscordComponentMessage } = await import("openclaw/plugin-sdk/discord");
  const entries = buttons.map(({ label, data }) => ({
    id: data,
    kind: "button",
    label,
    callbackData: data,
    // Otherwise a tap that nothing handles becomes a message to an agent.
    callbackDataKind: "callback",
    // Otherwise a stranger's tap would use it up.
    reusable: true,
  }));
  await registerBuiltDiscordComponentMessage({ buildResult: { entries, modals: [] }, ttlMs: DAY_MS });
}

export interface HostButtons {
  findObstacle(): Obstacle | null;
  /** Keeps the buttons of waiting alerts in Discord's registry, whichever process sent them. */
  chore: Chore;
}

export function watchButtons(
  board: Board,
  readConfig: () => unknown,
  env: Env,
  register = registerWithDiscord,
): HostButtons {
  let registered = new Set<string>();
  let renewedAtMs = -Infinity;
  let refusal: Obstacle | null = null;

  function findSetUpObstacle(): Obstacle | null {
    try {
      const settings = board.settings();
      return findSettingsObstacle(settings) ?? findHostObstacle(readConfig(), settings, env);
    } catch (error) {
      // This is part of the worker's heartbeat, which must go on while the settings are broken.
      return { cause: `the settings could not be read (${messageOf(error)})`, fix: "Put that right." };
    }
  }

  async function run(): Promise<void> {
    if (findSetUpObstacle() || board.settings().platform !== "discord") {
      refusal = null;
      return;
    }
    const { alerts, nowMs } = await board.store.read(async (tx) => ({
      alerts: await listShownAlerts(tx, null),
      nowMs: tx.nowMs,
    }));
    const buttons = alerts.flatMap((alert) => alert.buttons);
    const isDue = Math.abs(nowMs - renewedAtMs) >= (refusal ? MINUTE_MS : RENEW_MS);
    const wanted = isDue ? buttons : buttons.filter(({ data }) => !registered.has(data));
    if (!isDue && wanted.length === 0) return;
    if (isDue) renewedAtMs = nowMs;
    registered = new Set(buttons.map(({ data }) => data));
    refusal = await register(wanted).then(
      () => null,
      (error: unknown) => ({
        cause: `OpenClaw would not register them (${messageOf(error)})`,
        fix: "Check that its Discord plugin is loaded: openclaw plugins inspect discord",
      }),
    );
  }

  return { findObstacle: () => findSetUpObstacle() ?? refusal, chore: { everyMs: LOOK_MS, run } };
}
