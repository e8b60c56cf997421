import { type Channels, findChannels } from "../../board/access/channels.ts";
import { redact } from "../../config/redact.ts";
import type { Settings } from "../../config/settings.ts";
import { ChatError, permanent } from "./failure.ts";
import { getTraits } from "./platform-traits.ts";
import type { Connect, DirectSender, Sender } from "./sender.ts";
import { connectThroughHost, type HostChannels } from "./through-host.ts";
import type { CallOptions } from "./timed-call.ts";

export interface Target {
  channel: string;
  /** Where it was set, for messages that say what to fix. */
  setting: string;
}

export function findTarget(settings: Settings, board: string, key: keyof Channels): Target | null {
  const named = findChannels(settings, board)[key];
  if (named === null) return null;
  return {
    channel: channelId(settings, named),
    setting: named === settings[key] ? key : `boards.${board}.${key}`,
  };
}

const CALL_TIMEOUT_MS = 10_000;
/** The host's channels cannot be interrupted, so this outlasts their own timeouts. iMessage's is 180 s. */
const HOST_TIMEOUT_MS = 200_000;
/** A library would percent-encode any other character in a URL, and redaction would then miss the token. */
const TOKEN = /^(Bot )?[\w:.=+/~-]+$/;

export interface ConnectOptions {
  now?: () => number;
  /** How long one call to the platform may take. */
  timeoutMs?: number;
  /** Present only inside the gateway. */
  host?: HostChannels;
}

export const goesDirect = ({ platform, botToken }: Settings): boolean =>
  botToken !== null && !getTraits(platform).hostOnly;

/** Strips the prefix from `channel:123`, except for host channels that need it to tell a channel from a user. */
export function channelId(settings: Settings, target: string): string {
  const keepsPrefix = !goesDirect(settings) && getTraits(settings.platform).prefixesChannels;
  return keepsPrefix ? target.trim() : target.trim().replace(/^channel:\s*/i, "");
}

const callOptions = (settings: Settings, options: ConnectOptions): CallOptions => ({
  now: options.now ?? (() => Date.now()),
  timeoutMs: options.timeoutMs ?? CALL_TIMEOUT_MS,
  redact: (text) => redact(text, [...settings.secrets, settings.botToken ?? ""]),
});

export async function connectDirect(
  settings: Settings,
  options: ConnectOptions,
): Promise<DirectSender | null> {
  if (settings.botToken === null || !goesDirect(settings)) return null;
  if (!TOKEN.test(settings.botToken)) {
    const remedy = "paste it again, with no quotes, spaces or line breaks";
    throw new ChatError(permanent("The token holds a character that no token has", "botToken", remedy));
  }
  // The bundler makes a chunk of each file that this can name, so a platform's library loads on first use.
  const platform: { connect: Connect } = await import(`../platforms/${settings.platform}.ts`);
  return platform.connect({
    ...callOptions(settings, options),
    token: settings.botToken,
    serverId: settings.serverId,
    apiBaseUrl: settings.apiBaseUrl?.replace(/\/+$/, "") ?? null,
  });
}

async function connect(settings: Settings, options: ConnectOptions): Promise<Sender | null> {
  const direct = await connectDirect(settings, options);
  if (direct || !options.host) return direct;
  const channel = await options.host(settings.platform, settings.accountId);
  return connectThroughHost(
    channel,
    getTraits(settings.platform),
    callOptions(settings, { timeoutMs: HOST_TIMEOUT_MS, ...options }),
  );
}

/** Reuses one sender, and its rate limits, until the settings change. Gives null if this process cannot send. */
export function createConnector(options: ConnectOptions): (settings: Settings) => Promise<Sender | null> {
  let cached: { key: string; sender: Promise<Sender | null> } | null = null;
  return (settings) => {
    const key = JSON.stringify([
      settings.platform,
      settings.botToken,
      settings.apiBaseUrl,
      settings.accountId,
    ]);
    if (cached?.key !== key) {
      const sender = connect(settings, options).catch((error: unknown) => {
        cached = null;
        throw error;
      });
      cached = { key, sender };
    }
    return cached.sender;
  };
}
