import { advisory } from "./advisory.ts";
import { consensus } from "./consensus.ts";
import { fyi } from "./fyi.ts";
import { heldReview } from "./held-review.ts";
import { majority } from "./majority.ts";
import type { ProtocolName } from "./names.ts";
import type { Protocol } from "./protocol.ts";
import { review } from "./review.ts";

export * from "./names.ts";

const protocols: Record<ProtocolName, Protocol> = { advisory, consensus, majority, fyi, review };

/** An imported bulletin can name any protocol. Advisory is the one that can approve nothing. */
export function protocolOf({ protocol, heldCall }: { protocol: string; heldCall?: unknown }): Protocol {
  if (heldCall) return heldReview;
  return Object.hasOwn(protocols, protocol) ? protocols[protocol as ProtocolName] : advisory;
}
