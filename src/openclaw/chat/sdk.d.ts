declare module "openclaw/plugin-sdk/command-auth-native" {
  export function resolveCommandAuthorization(request: {
    ctx: object;
    cfg: object;
    commandAuthorized: boolean;
  }): {
    senderIsOwner: boolean;
  };
}
