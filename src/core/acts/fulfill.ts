import type { Actor, Bulletin } from "../bulletin.ts";
import { allow, type Decision, refuse } from "../decision.ts";
import { requireRightToFulfill } from "../permissions.ts";

export interface Fulfill {
  type: "fulfill";
  actor: Actor;
  conditionId: string;
  note: string;
}

export function decideFulfill(bulletin: Bulletin, { actor, conditionId, note }: Fulfill): Decision {
  const named = conditionId.toLowerCase();
  const condition = bulletin.conditions.find(({ id }) => id === named || id === `c${named}`);
  if (!condition) {
    const ids = bulletin.conditions.map(({ id }) => id).join(", ");
    return refuse(
      "unknown_condition",
      `Bulletin ${bulletin.id} has no condition ${JSON.stringify(conditionId)}. ` +
        (ids ? `Name one of: ${ids}.` : `It gets conditions only when reservations are accepted.`),
    );
  }
  const raiser = "agentId" in condition.source ? condition.source.agentId : null;
  const refused = requireRightToFulfill(bulletin.poster, actor, { id: condition.id, raiser });
  if (refused) return refused;
  if (condition.fulfilled) return allow();
  return allow({ type: "condition_fulfilled", conditionId: condition.id, by: actor, note });
}
