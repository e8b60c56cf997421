import { type Actor, type Bulletin, sameActor } from "../bulletin.ts";
import { allow, type Decision, refuse } from "../decision.ts";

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
  if (actor.kind === "agent" && raiser === null)
    return refuse(
      "forbidden",
      `An operator set ${condition.id}, so only an operator may fulfill it. Tell one how it was met.`,
    );
  if (actor.kind === "agent" && actor.id !== raiser && !sameActor(actor, bulletin.poster)) {
    return refuse(
      "forbidden",
      `Only the poster (${bulletin.poster.id}), its raiser (${raiser}) or an operator may fulfill ` +
        `${condition.id}. Ask one of them.`,
    );
  }
  if (condition.fulfilled) return allow();
  return allow({ type: "condition_fulfilled", conditionId: condition.id, by: actor, note });
}
