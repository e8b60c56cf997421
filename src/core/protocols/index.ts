import { advisory } from "./advisory.ts";
import { consensus } from "./consensus.ts";
import { fyi } from "./fyi.ts";
import { heldReview } from "./held-call.ts";
import { majority } from "./majority.ts";
import type { Protocol } from "./protocol.ts";
import { review } from "./review.ts";

/** Those that a poster can name. A held call is stored and shown as a review, and only a guard can post one. */
const protocols = { advisory, consensus, majority, fyi, review };

export type ProtocolName = keyof typeof protocols;
export const PROTOCOLS = Object.keys(protocols) as ProtocolName[];
export const DEFAULT_PROTOCOL: ProtocolName = "advisory";

/** An imported bulletin can name any protocol. Advisory is the one that can approve nothing. */
export function protocolOf({ protocol, heldCall }: { protocol: string; heldCall?: unknown }): Protocol {
  if (heldCall) return heldReview;
  return Object.hasOwn(protocols, protocol) ? protocols[protocol as ProtocolName] : advisory;
}
