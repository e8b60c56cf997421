// The oracle for trying again. It reads what the actors said and did, and knows which questions are the
// same because they made the variants. It knows nothing of keys, or of how an objection is carried over.
import type { Detail } from "../../../src/account/views/schemas.ts";
import type { Act } from "../model/acts.ts";
import { ageOf, type Answer, isNo, OPERATOR, questionOf, type Text } from "../model/state.ts";
import type { World } from "../world.ts";
import type { Tracked } from "./tracked.ts";

const ROUNDS_OF_OBJECTION = 3;

type Deed =
  | { did: "ask"; roster: string[] }
  | { did: "answer"; answer: Answer }
  | { did: "unsubscribe"; agents: string[] }
  | { did: "meet"; raisedBy: string }
  | { did: "approve" | "reject" | "pass" | "run" };

export type Fact = Deed & { on: Tracked; question: string; atMs: number };
type Asking = Fact & { did: "ask" };

export function witness(world: World, on: Tracked, deed: Deed, text: Text = on.model.texts.at(-1)!): void {
  world.facts.push({ ...deed, on, question: questionOf(text), atMs: world.nowMs });
}

/** What is known of a bulletin's question, oldest first, and surely from within `escalationTimeout`. */
function recall(world: World, { model }: Tracked): Fact[] {
  const question = questionOf(model.texts.at(-1)!);
  const latestMs = world.nowMs + world.setBackMs;
  return world.facts.filter(
    (fact) =>
      fact.question === question &&
      latestMs - fact.atMs < Math.min(model.policy.escalationMs, fact.on.model.policy.escalationMs),
  );
}

const answersIn = (facts: Fact[]) => facts.filter((fact) => fact.did === "answer");

/** Each agent's last word other than to abstain. An answer to a round that it has since left behind is none. */
function lastWords(facts: Fact[]): Map<string, Answer> {
  const words = answersIn(facts).filter(({ answer }) => answer.position !== "abstain");
  const isOvertaken = ({ on, answer }: (typeof words)[number]) =>
    words.some((b) => b.on === on && b.answer.agent === answer.agent && ageOf(b.answer) > ageOf(answer));
  return new Map(words.filter((word) => !isOvertaken(word)).map(({ answer }) => [answer.agent, answer]));
}

/** Why `first` would not have passed, had it been given every answer since. */
function findObstacle(world: World, first: Asking, since: Fact[], passed: Tracked, view: Detail) {
  const { protocol, policy } = first.on.model;
  const { poster } = passed.model;
  // An operator may excuse anyone, and an objector that asks for the thing itself has changed its mind.
  const excused = world.facts.flatMap((fact) => (fact.did === "unsubscribe" ? fact.agents : []));
  const counts = (agent: string) => agent !== poster && !excused.includes(agent);
  const words = [...lastWords(since).values()].filter(({ agent }) => counts(agent));
  const noes = words.filter(({ position }) => isNo(position));
  if (protocol === "majority") {
    const ayes = [...lastWords(since).values()].filter(({ position }) => position === "align");
    const against = noes.filter(({ agent }) => !view.conditions.some(({ raisedBy }) => raisedBy === agent));
    return against.length > 0 && against.length >= ayes.length && `${against.length} are against it`;
  }
  const unmet = noes.find(
    ({ agent, position }) => position === "oppose" || !view.conditions.some((c) => c.raisedBy === agent),
  );
  if (unmet) return `${unmet.agent}'s ${unmet.position} stands`;
  const voters = new Set([...lastWords(since).keys(), ...view.subscribers]).size;
  const threshold = Math.max(policy.partialThreshold, passed.model.policy.partialThreshold);
  if (protocol === "consensus" && noes.length / voters >= threshold) return "too many have reservations";
  // Only an operator may leave out a seat that said nothing.
  const asked = first.roster.filter(
    (id) => counts(id) && (poster !== OPERATOR || view.subscribers.includes(id)),
  );
  const unheard = asked.find((agent) => !answersIn(since).some(({ answer }) => answer.agent === agent));
  return unheard !== undefined && `${unheard} was never heard`;
}

/** The two rounds of a consensus are one try. A review's contest is another. */
function countObjectedRounds(facts: Fact[], passed: Tracked, view: Detail): number {
  const roundOf = ({ id, model }: Tracked, { revision, round }: Pick<Answer, "revision" | "round">) =>
    [id, revision, model.protocol === "review" && round].join();
  const rounds = answersIn(facts)
    .filter(({ on, answer }) => on.model.poster !== OPERATOR && answer.position === "oppose" && !answer.late)
    .map(({ on, answer }) => roundOf(on, answer));
  return new Set(rounds.filter((round) => round !== roundOf(passed, view))).size;
}

/** A question that is asked again passes only if it would have, had all its answers been given on the first. */
export function checkNoEasier(world: World, passed: Tracked, view: Detail): void {
  const known = recall(world, passed).filter(({ on }) => !["advisory", "fyi"].includes(on.model.protocol));
  const open = known.slice(known.findLastIndex(({ did }) => did === "pass" || did === "approve") + 1);
  const askings = open.filter((fact) => fact.did === "ask");
  const earlier = askings.slice(
    0,
    Math.max(
      0,
      askings.findLastIndex(({ on }) => on === passed),
    ),
  );
  if (earlier.length === 0) return;
  world.count("decisions judged, on a second try");
  for (const first of earlier) {
    const obstacle = findObstacle(world, first, open.slice(open.indexOf(first)), passed, view);
    world.check(!obstacle, "second try", () => `${passed.id} passed, but on ${first.on.id} ${obstacle}`);
  }
  const rounds = countObjectedRounds(open.slice(open.indexOf(earlier[0]!)), passed, view);
  const rerolled = passed.model.poster !== OPERATOR && rounds >= ROUNDS_OF_OBJECTION;
  world.check(!rerolled, "second try", () => `${passed.id} passed after ${rounds} rounds of objection`);
}

/** Nothing takes effect after an operator's no, whether that was said on this bulletin or on another. */
function checkNotRejected(world: World, tracked: Tracked, effect: string): void {
  const ruling = recall(world, tracked).findLast(({ did }) => did === "approve" || did === "reject");
  const own = world.facts.find(({ on, did }) => on === tracked && did === "reject");
  const no = own ?? (ruling?.did === "reject" ? ruling : undefined);
  world.check(!no, "second try", () => `${tracked.id} ${effect} after an operator rejected ${no!.on.id}`);
}

const didOn = (world: World, tracked: Tracked, deed: Fact["did"]) =>
  world.facts.filter(({ on, did }) => on === tracked && did === deed);

/** Notes what an act that the board accepted has said. Call it once the model has followed. */
export function witnessAct(world: World, on: Tracked, act: Act): void {
  const { claim, answers, texts, roster } = on.model;
  const answer = answers.at(-1)!;
  if (act.act === "answer") witness(world, on, { did: "answer", answer }, texts[answer.revision - 1]);
  if (act.act === "amend") witness(world, on, { did: "ask", roster });
  if (act.act === "rule") witness(world, on, { did: act.verdict });
  if (act.act === "unsubscribe") witness(world, on, { did: "unsubscribe", agents: act.agents });
  if (act.act === "fulfill" && [OPERATOR, act.raisedBy].includes(act.by))
    witness(world, on, { did: "meet", raisedBy: act.raisedBy });
  if (!claim) return;
  const agrees = act.act === "answer" && act.by === claim.raisedBy && answer.position === "align";
  // An operator that takes the raiser off a claim leaves it to whoever is left.
  if (agrees || act.act === "unsubscribe" || (act.act === "rule" && act.verdict === "approve"))
    witness(world, world.bulletins[claim.parent - 1]!, { did: "meet", raisedBy: claim.raisedBy });
}

/** For each view of a bulletin. The first that says `approved` is when a script would act on it. */
export function checkApproval(world: World, tracked: Tracked, view: Detail): void {
  if (!view.approved || didOn(world, tracked, "pass").length > 0) return;
  // A held call takes effect only when it runs.
  if (!tracked.model.call) checkNotRejected(world, tracked, "was approved");
  const met = new Set(
    world.facts.flatMap((fact) => (fact.on === tracked && fact.did === "meet" ? fact.raisedBy : [])),
  ).size;
  const { length } = view.conditions;
  world.check(
    met >= length,
    "second try",
    () => `${tracked.id} passed with ${met} of ${length} conditions met`,
  );
  witness(world, tracked, { did: "pass" });
}

/** A call runs once for each approval of exactly that call, and not once a reviewer has said "wait, no". */
export function checkRun(world: World, same: Tracked[]): void {
  const tracked = same.findLast(
    (each) => didOn(world, each, "pass").length > didOn(world, each, "run").length,
  );
  world.check(tracked !== undefined, "second try", () => "a call ran with no approval of its own to use");
  if (!tracked) return;
  checkNotRejected(world, tracked, "ran");
  const own = world.facts.filter(({ on }) => on === tracked);
  const since = own.slice(own.findIndex(({ did }) => did === "pass" || did === "approve"));
  const words = [...lastWords(own).values()];
  const no = answersIn(since).find(({ answer }) => isNo(answer.position) && words.includes(answer));
  world.check(
    !no,
    "second try",
    () => `${tracked.id} ran after ${no!.answer.agent}'s ${no!.answer.position}`,
  );
  witness(world, tracked, { did: "run" });
}
