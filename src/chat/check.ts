import type { Settings } from "../config/settings.ts";
import { targetOf } from "./channels.ts";
import { connectDirect, type ConnectOptions } from "./connect.ts";
import { ChatError, explain } from "./failure.ts";
import { PLATFORM_TABLE } from "./platforms/index.ts";

export interface ChatCheck {
  ok: boolean;
  setting: string;
  message: string;
}

async function attempt(setting: string, check: () => Promise<string>): Promise<ChatCheck> {
  try {
    return { ok: true, setting, message: await check() };
  } catch (error) {
    if (!(error instanceof ChatError)) throw error;
    if (error.failure.kind === "permanent") return { ok: false, ...explain(error.failure, setting) };
    return {
      ok: false,
      setting,
      message: `${error.message}. Check the network and apiBaseUrl, then try again.`,
    };
  }
}

/** Checks the token, the channels and the operators' ids. It sends no message. Empty if chat is not set up. */
export async function checkChat(settings: Settings, options: ConnectOptions = {}): Promise<ChatCheck[]> {
  const uses = new Map<string, { channel: string; use: "threads" | "messages" }>();
  for (const board of settings.boards.keys()) {
    for (const key of ["bulletinBoardChannel", "escalationChannel"] as const) {
      const target = targetOf(settings, board, key);
      const use = key === "escalationChannel" ? "messages" : "threads";
      if (target) uses.set(target.setting, { channel: target.channel, use });
    }
  }
  if (uses.size === 0 && settings.botToken === null) return [];

  const { platform } = settings;
  const checks: ChatCheck[] = settings.operators
    .filter((id) => !PLATFORM_TABLE[platform].userId.test(id))
    .map((id) => ({
      ok: false,
      setting: "operators",
      message: `"${id}" is not a ${platform} user id, so it cannot be mentioned. List ids, not names.`,
    }));

  const sender = await connectDirect(settings, options);
  if (!sender) {
    const message = `Messages go through OpenClaw's ${platform} channel while the gateway runs. Check it with: openclaw channels status --probe`;
    return [{ ok: true, setting: "platform", message }, ...checks];
  }
  const { signal } = new AbortController();
  const token = await attempt("botToken", () => sender.checkToken(signal));
  if (!token.ok) return [token, ...checks];
  const channels = [...uses].map(([setting, { channel, use }]) =>
    attempt(setting, () => sender.checkChannel(channel, use, signal)),
  );
  return [token, ...(await Promise.all(channels)), ...checks];
}
