import type { Board } from "../../board/board.ts";
import type { CommandContext } from "./command.ts";

export interface CommandApi {
  registerCommand(command: {
    name: string;
    description: string;
    acceptsArgs: boolean;
    requireAuth: boolean;
    handler(context: CommandContext): Promise<{ text: string }>;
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
}
