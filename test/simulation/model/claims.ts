import type { Act, Verdict } from "./acts.ts";
import { isOverruled } from "./asked-before.ts";
import { close, takeBack, tellPoster } from "./rounds.ts";
import {
  approved,
  type Condition,
  inFavour,
  isOpen,
  type Model,
  OPERATOR,
  type Scene,
  standing,
} from "./state.ts";

export const claimsOn = (m: Model, { raisedBy }: Condition, { all }: Scene) =>
  all.filter(({ claim }) => claim?.parent === m.seq && claim.raisedBy === raisedBy);

function meet(m: Model, condition: Condition, wasClaimed: boolean, scene: Scene) {
  m.settledAt = Math.max(m.settledAt!, scene.now);
  condition.status = "fulfilled";
  if (isOverruled(m, scene)) takeBack(m, scene);
  else if (wasClaimed || (m.call && approved(m))) tellPoster(m, m.resolution!);
}

/** A condition is met when its raiser or an operator says so. The poster's word changes nothing here. */
export function fulfill(m: Model, a: Act & { act: "fulfill" }, scene: Scene): Verdict {
  const condition = m.conditions.find((c) => c.raisedBy === a.raisedBy);
  const settles = a.by === OPERATOR || a.by === a.raisedBy;
  if (!condition || !(settles || (a.by === m.poster && a.raisedBy !== OPERATOR))) return "refused";
  if (condition.status === "fulfilled") return "repeat";
  if (m.takenBack) return "refused";
  const isClaimed = claimsOn(m, condition, scene).some(isOpen);
  if (!settles) return isClaimed ? "repeat" : "claimed";
  meet(m, condition, isClaimed, scene);
  return "done";
}

/** What a change to a claim does to its parent, or a change to the parent to its claims. Gives changed copies. */
export function followLinks(changed: Model, scene: Scene): Model[] {
  if (changed.claim) {
    const parent = structuredClone(scene.all[changed.claim.parent - 1]!);
    const condition = parent.conditions.find((c) => c.raisedBy === changed.claim!.raisedBy)!;
    if (!inFavour(changed) || parent.takenBack) return [];
    if (condition.status === "open") meet(parent, condition, true, scene);
    else if (standing(changed, OPERATOR).some((a) => a.afterClose)) parent.voided = true;
    else return [];
    return [parent];
  }
  const moot = changed.conditions.filter(({ status }) => status === "fulfilled" || changed.takenBack);
  return structuredClone(moot.flatMap((c) => claimsOn(changed, c, scene)).filter(isOpen)).map((claim) => {
    close(claim, "withdrawn", scene);
    claim.notices.pop();
    return claim;
  });
}
