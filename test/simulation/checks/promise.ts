// The oracle. It knows what the agents truly think and nothing of deadlines, wakes or quorums, so it
// can fault a rule on which the product and the model agree.
import type { Detail } from "../../../src/account/views/schemas.ts";
import { lastStance, type Opinion, type Stage, trueOpinion } from "../actors/opinions.ts";
import type { Protocol } from "../model/state.ts";
import type { World } from "../world.ts";
import { checkNoEasier } from "./second-try.ts";
import type { Tracked } from "./tracked.ts";

interface Voice {
  agent: string;
  /** What it thinks in the last round. */
  opinion: Opinion;
  /** The last thing that it thought, other than to abstain. */
  stance: Opinion | undefined;
}

/** Whether these voices, all heard, would have decided as the board did. */
type Judge = (voices: Voice[], decided: Detail, tracked: Tracked) => boolean;

const majority: Judge = (voices, { resolution, choice }) => {
  const votes = voices.map(({ opinion }) => opinion).filter(({ position }) => position !== "abstain");
  const winners = votes.filter((vote) =>
    resolution === "rejected"
      ? vote.position === "oppose"
      : vote.position === "align" && vote.choice === choice,
  );
  return winners.length > votes.length / 2;
};

/** Nobody objects, all are for one option, and every reservation has become a condition. */
const review: Judge = (voices, { choice, conditions }) => {
  const voters = voices.filter(({ stance }) => stance);
  const reserved = voters.filter(({ stance }) => stance!.position === "partial");
  return (
    voters.length >= voices.length / 2 &&
    voters.every(({ stance }) => stance!.position !== "oppose") &&
    voters.every(({ opinion }) => opinion.position === "abstain" || opinion.choice === choice) &&
    reserved.every(({ agent }) => conditions.some(({ raisedBy }) => raisedBy === agent))
  );
};

/** The same, with a limit on the share who have reservations. */
const consensus: Judge = (voices, decided, tracked) => {
  const stances = voices.flatMap(({ stance }) => stance?.position ?? []);
  const reserved = stances.filter((position) => position === "partial");
  return (
    review(voices, decided, tracked) &&
    reserved.length / stances.length < tracked.model.policy.partialThreshold
  );
};

/** For a held call or a claim. */
const unanimous: Judge = (voices, { resolution }) =>
  voices.every(({ opinion }) => opinion.position === "align") === (resolution === "consensus");

const decidesNothing: Judge = () => false;

const JUDGES: Record<Protocol, Judge> = {
  majority,
  consensus,
  review,
  claim: unanimous,
  advisory: decidesNothing,
  fyi: decidesNothing,
};

/** Endings that are an operator's decision, or nobody's. Any other must be judged. */
const UNJUDGED = [null, "manual", "withdrawn", "stale", "advised"];

/** Whatever is decided without an operator would also have been, had everyone who can be woken been heard. */
export function checkPromise(world: World, tracked: Tracked, view: Detail): void {
  if (tracked.judged || UNJUDGED.includes(view.resolution)) return;
  tracked.judged = true;
  if (view.resolution !== "rejected") checkNoEasier(world, tracked, view);
  const stage: Stage = { revision: view.revision, round: view.round };
  const voices = view.subscribers
    .filter((agent) => tracked.model.wakeable.includes(agent) || !view.silent.includes(agent))
    .map((agent) => ({
      agent,
      opinion: trueOpinion(world, tracked, agent, stage),
      stance: lastStance(world, tracked, agent, stage),
    }));
  world.count("decisions judged");
  if (view.silent.length > 0) world.count("decisions judged, with someone silent");
  const { call, protocol, policy } = tracked.model;
  const isBacked = !voices.some(
    ({ agent, opinion }) => policy.required.includes(agent) && opinion.position === "abstain",
  );
  const thoughts = () => voices.map(({ agent, stance }) => `${agent} ${stance?.position ?? "abstain"}`);
  world.check(
    (call ? unanimous : JUDGES[protocol])(voices, view, tracked) &&
      (isBacked || view.resolution === "rejected"),
    "promise",
    () => `${tracked.id} closed as ${view.resolution}, and the true opinions were: ${thoughts().join(", ")}`,
  );
}
