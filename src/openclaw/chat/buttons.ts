import { existsSync, readFileSync } from "node:fs";
import type { Board } from "../../board/board.ts";
import { listShownAlerts } from "../../chat/alerts/shown.ts";
import { findSettingsObstacle, type Obstacle, useHostsBot } from "../../chat/buttons/obstacle.ts";
import type { Button } from "../../chat/format/message.ts";
import { messageOf } from "../../common/errors.ts";
import { valueAt } from "../../config/host-config.ts";
import { isRecord } from "../../config/read-file.ts";
import type { Env, Settings } from "../../config/settings.ts";
import { DAY_MS, MINUTE_MS } from "../../core/policy.ts";
import type { Chore } from "../../delivery/courier.ts";

type Account = Record<string, unknown>;

const bare = (token: unknown): string => (typeof token === "string" ? token.trim().replace(/^Bot /, "") : "");

/** A named account inherits what it leaves out from its channel. */
function listAccounts(channel: Account): Account[] {
  const named = Object.values(isRecord(channel.accounts) ? channel.accounts : {}).filter(isRecord);
  return [...named.map((account) => ({ ...channel, ...account })), channel];
}

function readToken({ token, botToken, tokenFile }: Account, fromEnv: string | undefined): string {
  if (typeof tokenFile === "string" && existsSync(tokenFile)) return bare(readFileSync(tokenFile, "utf8"));
  return bare(token ?? botToken ?? fromEnv);
}

/** Telegram's scope is `off`, `dm`, `group`, `all` or `allowlist`. A group's id is negative. */
function findButtonSwitch(account: Account, { escalationChannel }: Settings): string | null {
  if (valueAt(account, "agentComponents.enabled") === false) return "agentComponents.enabled";
  const scope = valueAt(account, "capabilities.inlineButtons");
  const otherScope = escalationChannel && (/^\d/.test(escalationChannel) ? "group" : "dm");
  return scope === "off" || (otherScope && scope === otherScope) ? "capabilities.inlineButtons" : null;
}

/** A platform sends a tap to the bot that sent the message, and only OpenClaw's bot is listening. */
export function findHostObstacle(config: unknown, settings: Settings, env: Env): Obstacle | null {
  const { platform, botToken } = settings;
  const channel = valueAt(config, `channels.${platform}`);
  if (!isRecord(channel) || channel.enabled === false) {
    return {
      cause: `taps arrive through OpenClaw, which has no ${platform} channel`,
      fix: "Add that channel to OpenClaw, with the same bot as botToken.",
    };
  }
  const fromEnv = env[`${platform.toUpperCase()}_BOT_TOKEN`];
  const account = listAccounts(channel).find((each) => readToken(each, fromEnv) === bare(botToken));
  if (!account || account.enabled === false) {
    return {
      cause: "a tap goes to the bot that sent the alert, and OpenClaw does not run that bot",
      fix: useHostsBot(platform),
    };
  }
  const setting = findButtonSwitch(account, settings);
  if (setting === null) return null;
  return {
    cause: "OpenClaw is set to ignore them",
    fix: `Remove ${setting} under channels.${platform} in OpenClaw's settings.`,
  };
}

const LOOK_MS = 1000;
const RENEW_MS = 10 * MINUTE_MS;

/** The host passes on a Discord tap only while its button is in a registry, which keeps it a day at most. */
async function registerWithDiscord(buttons: Button[]): Promise<void> {
  const { registerBuiltDiscordComponentMessage } = await import("openclaw/plugin-sdk/discord");
  const entries = buttons.map(({ label, data }) => ({
    id: data,
    kind: "button",
    label,
    callbackData: data,
    // Without this kind, a tap that nothing handles becomes a message to an agent.
    callbackDataKind: "callback",
    // A stranger's tap must not use the button up.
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
