export const PROTOCOLS = ["advisory", "consensus", "majority", "fyi", "review"] as const;
export type ProtocolName = (typeof PROTOCOLS)[number];
export const DEFAULT_PROTOCOL: ProtocolName = "advisory";
