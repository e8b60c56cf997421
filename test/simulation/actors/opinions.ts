import type { Tracked } from "../checks/tracked.ts";
import {
  ageOf,
  isNo,
  type Model,
  type Position,
  questionOf,
  type Round,
  revisionOf,
} from "../model/state.ts";
import { type Theme, THEMES } from "../themes.ts";
import type { World } from "../world.ts";

export interface Opinion {
  position: Position;
  choice: string | null;
}

export interface Stage {
  revision: number;
  round: Round;
}

const CLAIM_MOODS: Position[][] = [["align"], ["align"], ["oppose"], ["align", "partial", "abstain"]];

/** For the present text. Where questions are asked again, those who have never said no go on saying yes. */
export function drawMood(world: World, { claim, texts, roster, protocol }: Model): Tracked["mood"] {
  const { theme, holdsOut, asksAgain } = world.scenario;
  const { moods, laterMoods }: Theme = THEMES[theme];
  if (claim) return () => world.luckFor("claim", claim.parent, claim.raisedBy).pick(CLAIM_MOODS);
  if (!laterMoods) return () => world.luckFor(texts[0]!.body).pick(moods);
  const facts = world.facts.filter(({ question }) => question === questionOf(texts.at(-1)!));
  const asked = facts.filter(({ did }) => did === "ask").length;
  const objectors = facts.flatMap((fact) =>
    fact.did === "answer" && isNo(fact.answer.position) ? fact.answer.agent : [],
  );
  // A lone objector is the easiest to get round. An amendment wins it over, and loses the others.
  if (asksAgain && asked === 0 && protocol !== "majority" && world.luckFor("lone").chance(0.6))
    return (agent) => [(agent === roster[0]) === (texts.length === 1) ? "oppose" : "align"];
  if (holdsOut === 3 && asked < holdsOut) return () => ["oppose"];
  const mood = world.luckFor("mood", asked).pick(asked < holdsOut ? moods : laterMoods);
  return (agent) => (objectors.length === 0 || objectors.includes(agent) ? mood : ["align"]);
}

/** What an agent truly thinks of a text in one round. It is drawn once, and only a second thought changes it. */
export function trueOpinion(world: World, tracked: Tracked, agent: string, stage: Stage): Opinion {
  const { opinions } = world;
  const { texts, answers, seq } = tracked.model;
  const second = answers
    .filter((a) => a.agent === agent && ageOf(a) === ageOf(stage))
    .slice(1)
    .at(-1);
  if (second) return { position: second.position!, choice: second.choice };
  const { body, options } = texts[stage.revision - 1]!;
  const text = { body, options };
  // Each asking is another roll of the dice.
  const asking = world.scenario.asksAgain ? [seq, stage.revision] : seq > 1 ? [seq] : [];
  const key = JSON.stringify([text, agent, stage.round, ...asking]);
  if (!opinions.has(key)) {
    const random = world.luckFor(key);
    const choice = text.options[random.chance(0.8) ? 0 : 1] ?? null;
    opinions.set(key, { position: random.pick(tracked.mood(agent)), choice });
  }
  return opinions.get(key)!;
}

/** The last opinion that an agent held by `stage`, other than to abstain, and when it held it. */
export function lastStance(world: World, tracked: Tracked, agent: string, stage: Stage) {
  const passed = tracked.states.map(({ model }) => ({ revision: revisionOf(model), round: model.round }));
  const answered = tracked.model.answers.filter((answer) => answer.agent === agent);
  return [...passed, ...answered, stage]
    .filter((each) => ageOf(each) <= ageOf(stage))
    .toSorted((a, b) => ageOf(a) - ageOf(b))
    .map((each) => ({ ...trueOpinion(world, tracked, agent, each), age: ageOf(each) }))
    .findLast(({ position }) => position !== "abstain");
}

/** In a consensus or a review, an agent with nothing to add abstains only once its own no is on the record. */
export function meansToSay(world: World, tracked: Tracked, agent: string, stage: Stage): Opinion {
  const opinion = trueOpinion(world, tracked, agent, stage);
  if (opinion.position !== "abstain" || !["consensus", "review"].includes(tracked.model.protocol))
    return opinion;
  const stance = lastStance(world, tracked, agent, stage);
  if (!stance || !isNo(stance.position)) return opinion;
  const onRecord = tracked.model.answers.some((a) => a.agent === agent && ageOf(a) === stance.age);
  return onRecord ? opinion : { ...opinion, position: stance.position };
}
