import { advisory } from "./advisory.ts";
import { consensus } from "./consensus.ts";
import { fyi } from "./fyi.ts";
import { majority } from "./majority.ts";
import type { Protocol } from "./protocol.ts";

const protocols = { advisory, consensus, majority, fyi };

export type ProtocolName = keyof typeof protocols;
export const PROTOCOLS = Object.keys(protocols) as readonly ProtocolName[];
export const DEFAULT_PROTOCOL: ProtocolName = "advisory";

/** An imported bulletin can name any protocol. Advisory is the one that can approve nothing. */
export const protocolOf = ({ protocol }: { protocol: string }): Protocol =>
  Object.hasOwn(protocols, protocol) ? protocols[protocol as ProtocolName] : advisory;
