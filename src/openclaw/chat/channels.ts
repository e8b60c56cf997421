import { ChatError, permanent } from "../../chat/connect/failure.ts";
import type { HostChannels } from "../../chat/connect/through-host.ts";
import type { ChannelRuntime, OutboundAdapter } from "../host/host.ts";

/** Uses the adapters' own `sendText`. The host's higher ways out obey `MEDIA:` and `NO_REPLY` in the text. */
export function hostChannels(runtime: ChannelRuntime): HostChannels {
  async function load(platform: string): Promise<OutboundAdapter> {
    const adapter = await runtime.channel.outbound.loadAdapter(platform);
    if (adapter?.sendText) return adapter;
    const remedy = "add that channel to OpenClaw, or set botToken for Discord, Slack or Telegram";
    throw new ChatError(permanent(`OpenClaw has no ${platform} channel`, "platform", remedy));
  }

  return async (platform, accountId) => ({
    textLimit: (await load(platform)).textChunkLimit,
    async sendText(to, text, signal) {
      // Loaded each time, because the host replaces its adapters when it reloads.
      const adapter = await load(platform);
      const address = { cfg: runtime.config.current(), to, accountId: accountId ?? undefined };
      const target = adapter.resolveTarget?.({ ...address, mode: "explicit" }) ?? { ok: true, to };
      if (!target.ok) {
        const remedy = `it must be a target as OpenClaw writes them for ${platform}`;
        throw new ChatError(
          permanent(`OpenClaw refused the target: ${target.error.message}`, "channel", remedy),
        );
      }
      await adapter.sendText?.({ ...address, to: target.to, text, signal });
    },
  });
}
