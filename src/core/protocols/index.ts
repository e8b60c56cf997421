import type { Bulletin, ProtocolName } from "../bulletin.ts";
import { advisory } from "./advisory.ts";
import { consensus } from "./consensus.ts";
import { fyi } from "./fyi.ts";
import { majority } from "./majority.ts";
import type { Protocol } from "./protocol.ts";

const protocols: Record<ProtocolName, Protocol> = { advisory, consensus, majority, fyi };

/** An imported bulletin can name any protocol. Advisory is the one that can approve nothing. */
export const protocolOf = ({ protocol }: Pick<Bulletin, "protocol">): Protocol =>
  Object.hasOwn(protocols, protocol) ? protocols[protocol] : advisory;
