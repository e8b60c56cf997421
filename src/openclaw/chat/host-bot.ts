import { existsSync, readFileSync } from "node:fs";
import { type Obstacle, useHostsBot } from "../../chat/buttons/obstacle.ts";
import { valueAt } from "../../config/host-config.ts";
import { isRecord } from "../../config/read-file.ts";
import type { Env, Settings } from "../../config/settings.ts";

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
