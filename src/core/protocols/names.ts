export const PROTOCOLS = ["advisory", "consensus", "majority", "fyi"] as const;
export type ProtocolName = (typeof PROTOCOLS)[number];
export const DEFAULT_PROTOCOL: ProtocolName = "advisory";
