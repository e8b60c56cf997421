import type { Board } from "../../board/board.ts";
import { BUTTON_NAMESPACE } from "../../chat/format/message.ts";
import type { CommandContext, TapContext } from "./command.ts";

export interface CommandApi {
  registerCommand(command: {
    name: string;
    description: string;
    acceptsArgs: boolean;
    requireAuth: boolean;
    handler(context: CommandContext): Promise<{ text: string }>;
  }): void;
  registerInteractiveHandler(registration: {
    channel: string;
    namespace: string;
    handler(context: TapContext): Promise<{ handled: true }>;
  }): void;
}

/**
 * The host tells a command who its owner is only if the command declares `requiredScopes`, and then it
 * turns everyone else away, listed operators included. So we put the question to its own rule.
 */
async function isOwner(context: CommandContext): Promise<boolean> {
  if (!context.isAuthorizedSender) return false;
  const { resolveCommandAuthorization } = await import("openclaw/plugin-sdk/command-auth-native");
  const ctx = {
    Provider: context.channel,
    SenderId: context.senderId,
    AccountId: context.accountId,
    GatewayClientScopes: context.gatewayClientScopes,
  };
  return resolveCommandAuthorization({ ctx, cfg: context.config, commandAuthorized: true }).senderIsOwner;
}

export function registerBulletinCommand(api: CommandApi, board: () => Board): void {
  api.registerCommand({
    name: "bulletin",
    description: "List, show, post and settle bulletins. Try: /bulletin help",
    acceptsArgs: true,
    // An operator need not be allowed the host's other commands. `answerCommand` decides who may.
    requireAuth: false,
    async handler(context) {
      const { answerCommand } = await import("./command.ts");
      return { text: await answerCommand(board(), context, await isOwner(context)) };
    },
  });
  for (const channel of ["discord", "slack", "telegram"]) {
    api.registerInteractiveHandler({
      channel,
      namespace: BUTTON_NAMESPACE,
      async handler(context) {
        const { replyToTap } = await import("./command.ts");
        await replyToTap(board, context);
        return { handled: true };
      },
    });
  }
}
