declare module "openclaw/plugin-sdk/command-auth-native" {
  export function resolveCommandAuthorization(request: {
    ctx: object;
    cfg: object;
    commandAuthorized: boolean;
  }): {
    senderIsOwner: boolean;
  };
}

declare module "openclaw/plugin-sdk/discord" {
  export function registerBuiltDiscordComponentMessage(request: {
    buildResult: { entries: object[]; modals: object[] };
    ttlMs: number;
  }): Promise<void>;
}
