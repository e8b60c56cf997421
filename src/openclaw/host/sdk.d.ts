// The host provides these modules when it loads the plugin.
declare module "openclaw/plugin-sdk/core" {
  export function resolveGatewayPort(config: object): number;
}

declare module "openclaw/plugin-sdk/gateway-runtime" {
  export function resolveGatewayAuth(options: { authConfig: unknown }): {
    mode: string;
    token?: string;
    password?: string;
  };
}
