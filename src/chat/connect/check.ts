import type { Settings } from "../../config/settings.ts";
import { connectDirect, type ConnectOptions, findTarget } from "./connect.ts";
import { ChatError, explain } from "./failure.ts";
import { getTraits } from "./platform-traits.ts";

export interface ChatCheck {
  ok: boolean;
  setting: string;
  message: string;
}

function describeFault(error: unknown, setting: string): ChatCheck {
  if (!(error instanceof ChatError)) throw error;
  if (error.failure.kind === "permanent") return { ok: false, ...explain(error.failure, setting) };
  return {
    ok: false,
    setting,
    message: `${error.message}. Check the network, HTTPS_PROXY and apiBaseUrl, then try again.`,
  };
}

const attempt = (setting: string, check: Promise<string>): Promise<ChatCheck> =>
  check.then(
    (message) => ({ ok: true, setting, message }),
    (error: unknown) => describeFault(error, setting),
  );

/** Checks the token, the channels and the operators' ids. It sends no message. Empty if chat is not set up. */
export async function checkChat(settings: Settings, options: ConnectOptions = {}): Promise<ChatCheck[]> {
  const uses = new Map<string, { channel: string; use: "threads" | "messages" }>();
  for (const board of settings.boards.keys()) {
    for (const key of ["bulletinBoardChannel", "escalationChannel"] as const) {
      const target = findTarget(settings, board, key);
      const use = key === "escalationChannel" ? "messages" : "threads";
      if (target) uses.set(target.setting, { channel: target.channel, use });
    }
  }
  if (uses.size === 0 && settings.botToken === null) return [];

  const { platform } = settings;
  const checks: ChatCheck[] = settings.operators
    .filter((id) => !getTraits(platform).userId.test(id))
    .map((id) => ({
      ok: false,
      setting: "operators",
      message: `"${id}" is not a ${platform} user id, so it cannot be mentioned. List ids, not names.`,
    }));

  const sender = await connectDirect(settings, options).catch((error: unknown) =>
    describeFault(error, "botToken"),
  );
  if (!sender) {
    const message = `Messages go through OpenClaw's ${platform} channel while the gateway runs. Check it with: openclaw channels status --probe`;
    return [{ ok: true, setting: "platform", message }, ...checks];
  }
  if ("ok" in sender) return [sender, ...checks];
  const { signal } = new AbortController();
  const token = await attempt("botToken", sender.checkToken(signal));
  if (!token.ok) return [token, ...checks];
  const channels = [...uses].map(([setting, { channel, use }]) =>
    attempt(setting, sender.checkChannel(channel, use, signal)),
  );
  return [token, ...(await Promise.all(channels)), ...checks];
}
