import { advisory } from "./advisory.ts";
import { claim, heldClaim } from "./claim.ts";
import { consensus } from "./consensus.ts";
import { fyi } from "./fyi.ts";
import { heldReview } from "./held-call.ts";
import { majority } from "./majority.ts";
import type { Protocol } from "./protocol.ts";
import { review } from "./review.ts";

/** Those that a poster can name. A held call and a claim are stored and shown as reviews, and the board posts them. */
const protocols = { advisory, consensus, majority, fyi, review };

export type ProtocolName = keyof typeof protocols;
export const PROTOCOLS = Object.keys(protocols) as ProtocolName[];
export const DEFAULT_PROTOCOL: ProtocolName = "advisory";

/** An imported bulletin can name any protocol. Advisory is the one that can approve nothing. */
export function protocolOf({
  protocol,
  heldCall,
  claim: claimed,
}: {
  protocol: string;
  heldCall?: unknown;
  claim?: { onHeldCall: boolean } | undefined;
}): Protocol {
  if (claimed) return claimed.onHeldCall ? heldClaim : claim;
  if (heldCall) return heldReview;
  return Object.hasOwn(protocols, protocol) ? protocols[protocol as ProtocolName] : advisory;
}
