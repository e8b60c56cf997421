import { advisory } from "./advisory.ts";
import { consensus } from "./consensus.ts";
import { fyi } from "./fyi.ts";
import { majority } from "./majority.ts";
import type { ProtocolName } from "./names.ts";
import type { Protocol } from "./protocol.ts";
import { review } from "./review.ts";

export * from "./names.ts";

const protocols: Record<ProtocolName, Protocol> = { advisory, consensus, majority, fyi, review };

/** An imported bulletin can name any protocol. Advisory is the one that can approve nothing. */
export const protocolOf = ({ protocol }: { protocol: string }): Protocol =>
  Object.hasOwn(protocols, protocol) ? protocols[protocol as ProtocolName] : advisory;
