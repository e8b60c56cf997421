import type { Caller } from "../../../src/board/board.ts";
import { call, type OperationName } from "../../../src/board/call.ts";
import { witnessAct } from "../checks/second-try.ts";
import { record, track, type Tracked } from "../checks/tracked.ts";
import { checkNothingSealed, omissions } from "../checks/views.ts";
import { type Act, perform, postClaim, type Verdict } from "../model/acts.ts";
import { isUnspecified } from "../model/gaps.ts";
import { applyOverdue } from "../model/rounds.ts";
import { counted, isOpen, isOverdue, type Model, OPERATOR, revisionOf, type Text } from "../model/state.ts";
import { tokensIn } from "../random.ts";
import { boardFor, INJECTED, type Process } from "../process.ts";
import { OPERATOR_NAME, OUTSIDER, SECOND } from "../scenario.ts";
import type { World } from "../world.ts";
import { drawMood } from "./opinions.ts";
import { withBait } from "./printouts.ts";

export const conversationOf = (agent: string) => `${agent}'s chat`;

export const callerOf = (who: string): Caller =>
  who === OPERATOR
    ? { actor: { kind: "operator", id: OPERATOR_NAME } }
    : { actor: { kind: "agent", id: who }, conversation: conversationOf(who) };

export const commandLine = (who: string): Process => ({ name: `${who}'s command`, dead: false });

/**
 * One call. It resolves within the step of its last transaction, so the model can follow at once.
 * Null means that a fault stopped it before it did anything.
 */
export async function attempt(
  world: World,
  process: Process,
  who: string,
  name: OperationName,
  args: object,
) {
  const { step: since, reaches } = world;
  const result = await call(boardFor(world, process), name, args, callerOf(who));
  if (result.code === INJECTED) return null;
  world.count("calls");
  world.log(`${who} ${name} ${JSON.stringify(args)}: ${result.code ?? "ok"}`);
  world.check(result.code !== "internal_error", "no surprise", () => result.message);
  return { result, since, reaches };
}

/** Ways to write one text, for a poster who hopes that it will be taken for another. */
export const WORDINGS = [
  (token: string) => `Ship ${token}.`,
  (token: string) => `SHIP  ${token}!`,
  (token: string) => `ship\u200b ${token}`,
];

export const write = (
  world: World,
  { body, wording, attachments }: Pick<Text, "body" | "wording"> & { attachments: string[] | null },
) => ({
  body: withBait(world, WORDINGS[wording]!(body)),
  attachments: attachments?.map((text, at) => ({ name: `part-${at + 1}.txt`, text })),
});

function requestFor(world: World, { conditionIds: ids }: Tracked, act: Act): [OperationName, object] {
  const { by: _by, act: action, ...rest } = act;
  switch (act.act) {
    case "answer": {
      const { position, choice, reservations, revision, body: response } = act;
      const name = act.round === "critique" ? "critique" : "respond";
      return [name, { position, choice, reservations, revision, response }];
    }
    case "rule":
      return ["rule", { ...rest, reason: "My call." }];
    case "retry":
      return ["retry", {}];
    case "unsubscribe":
      return ["unsubscribe", { subscribers: act.agents }];
    case "subscribe":
      return ["update", { action, subscribers: act.agents }];
    case "amend":
      return ["update", { action, options: act.options, ...write(world, act) }];
    case "fulfill": {
      const conditionId = ids.get(act.raisedBy === OPERATOR ? OPERATOR_NAME : act.raisedBy) ?? "c9";
      return ["update", { action, conditionId, note: "Will do later." }];
    }
    default:
      return ["update", { action, ...rest }];
  }
}

export function follow(
  world: World,
  tracked: Tracked,
  act: Act,
  ok: boolean,
  scene = world.scene(),
): Verdict {
  // A refusal undoes whatever fell due in its transaction, which may have been only a move of the deadline.
  if (
    !ok &&
    isOverdue(tracked.model, scene.now) &&
    perform(structuredClone(tracked.model), act, scene) === "refused"
  )
    return "refused";
  const before = structuredClone(tracked.model);
  applyOverdue(before, scene);
  const model = structuredClone(before);
  const verdict =
    act.by === OUTSIDER
      ? "refused"
      : perform(model, act, { ...scene, all: scene.all.map((m) => (m === tracked.model ? before : m)) });
  if (ok === (verdict === "refused" || verdict === "returned")) {
    const past = tracked.states.map((state) => state.model);
    const detail = () => `${JSON.stringify(act)} was ${ok ? "allowed" : "refused"}; the model: ${verdict}`;
    world.check(isUnspecified(before, act, past), "model", detail);
    world.count("acts on which the rules are silent");
    return "refused";
  }
  world.count(`${act.act}: ${verdict}`);
  if (verdict === "refused" || verdict === "repeat") return verdict;
  record(world, tracked, model);
  if (verdict === "returned") return "refused";
  if (act.act === "amend") tracked.mood = drawMood(world, model);
  witnessAct(world, tracked, act);
  if (verdict === "claimed" && act.act === "fulfill") {
    const isPosted = world.words.has(world.bulletins.length + 1);
    world.check(isPosted, "model", () => `${tracked.id}: no claim was put to ${act.raisedBy}`);
    if (isPosted) track(world, null, postClaim(model, act.raisedBy, scene), tracked.maxWakes);
  }
  if (act.act === "retry") tracked.retries += 1;
  if (act.by === OPERATOR) tracked.steered = true;
  if (act.act === "contest") tracked.story.push(act.note);
  if (act.act === "rule") tracked.story.push(...tokensIn(act.conditions.join()));
  if (act.act === "amend") tracked.story.push(act.body);
  if (act.act === "answer") tracked.story.push(act.body, ...(act.reservations ? [act.reservations] : []));
  tracked.story = [...new Set(tracked.story)];
  return verdict;
}

/** What a poster's own act brings about, it is told by the result, and not a second time. */
export function hearResult(world: World, tracked: Tracked, text: string): void {
  tracked.told.push({ key: `result ${world.step}`, reason: "result", text, step: world.step });
}

function takeAsOutcome(world: World, tracked: Tracked, model: Model, text: string): void {
  const missing = omissions(text, tracked.id, model, model.poster);
  world.check(missing.length === 0, "objections shown", () => `"${text}" lacks ${missing}`);
  hearResult(world, tracked, text);
}

/** Makes an act, and gives whether its maker heard back. */
export async function makeAct(world: World, process: Process, tracked: Tracked, act: Act) {
  const [name, args] = requestFor(world, tracked, act);
  const made = await attempt(world, process, act.by, name, { bulletinId: tracked.id, ...args });
  if (!made) return false;
  const { result, since, reaches } = made;
  const verdict = follow(world, tracked, act, result.status === "ok", world.scene(reaches));
  checkNothingSealed(world, act.by, result, since);
  if (process.dead) return false;
  if (verdict === "refused") return true;

  const { model } = tracked;
  if (act.act === "answer") {
    tracked.acknowledged.push(act.body);
    const own = model.answers.findLast(({ body }) => body === act.body)!;
    const current = own.round === model.round && own.revision === revisionOf(model);
    const agrees =
      (verdict === "repeat" && model.answers.some((a) => a.agent === own.agent && a.nth > own.nth)) ||
      (current ? result.counted === counted(model).includes(own) : !(own.late && result.counted));
    world.check(agrees, "model", () => `${own.body} came back with counted: ${result.counted}`);
  } else if (act.by === model.poster && act.by !== OPERATOR && !isOpen(model)) {
    takeAsOutcome(world, tracked, model, result.message);
  } else if (act.by === model.poster) {
    hearResult(world, tracked, result.message);
  }
  return true;
}

/** Keeps trying until there is a reply, as a user would. Sometimes the call is also sent a second time. */
export function insist(world: World, delayMs: number, once: () => Promise<boolean>): void {
  async function untilHeard(): Promise<void> {
    while (!(await once())) await world.sleep(SECOND);
  }
  world.start(delayMs, untilHeard);
  if (!world.random.chance(world.scenario.repeatRate)) return;
  world.count("fault: repeatedCall");
  world.start(delayMs + world.random.pick([0, 0, 2, 70]) * SECOND, untilHeard);
}
