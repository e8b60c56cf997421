import type { AgentKind } from "./kind.ts";

export interface PassiveAgent {
  kind: "passive";
  /** The entry tries to give the agent a waker, and this process cannot use that. */
  broken?: true;
}

/** An agent that is never woken, and reads the board for itself. An entry of no other kind is one. */
export const passiveKind: AgentKind<PassiveAgent> = {
  name: "passive",
  keys: {},
  read: () => ({ kind: "passive" }),
};
