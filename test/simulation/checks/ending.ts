import type { Chat } from "../actors/chat.ts";
import { isOperatorsReview } from "../model/rounds.ts";
import { AGENT_AMENDMENTS, isConfidential, isOpen, OPERATOR } from "../model/state.ts";
import { tokensIn } from "../random.ts";
import { HOUR, OUTSIDER, SECOND } from "../scenario.ts";
import type { World } from "../world.ts";
import type { Tracked } from "./tracked.ts";
import { omissions, spellOut } from "./views.ts";

/** Each thing that the poster had to be told, with when it arose and how long it then held. */
function noticesOf({ states, model }: Tracked) {
  return model.notices.map((notice, index) => {
    const from = states.findIndex((each) => each.model.notices.length > index);
    const { step, elapsedMs, model: state } = states[from]!;
    const end = states
      .slice(from)
      .find(({ model: m }) => m.notices.length > index + 1 || m.waitingOn !== state.waitingOn);
    const isWait = notice.about !== "late oppose" && notice.about !== model.resolution;
    return { ...notice, step, state, heldMs: isWait ? (end?.elapsedMs ?? Infinity) - elapsedMs : Infinity };
  });
}

function checkPosterTold(world: World, tracked: Tracked): void {
  if (!world.canWake(tracked.model.poster)) return;
  // A wait that ends before word of it can arrive is no longer news.
  const graceMs = world.scenario.calm ? 3 * SECOND : HOUR + world.setBackMs;
  for (const { about, step, state, heldMs } of noticesOf(tracked)) {
    // A poster's turn is a wake: it can queue, be held, or be used up by faults. What follows it is still told.
    const isTurn = about === "poster" && state.protocol === "review";
    if (isTurn ? !world.scenario.calm || heldMs < state.policy.roundMs : heldMs < graceMs) continue;
    const words = about === "late oppose" ? state.answers.at(-1)!.body : about;
    const told =
      tracked.hookedAtStep >= step ||
      tracked.told.some((each) => each.step >= step && spellOut(each.text, tracked.model).includes(words));
    world.check(told, "poster told", () => `${tracked.id}: nobody told the poster "${about}" (${words})`);
  }
  const keys = tracked.told.map(({ key }) => key);
  const once = !world.scenario.calm || new Set(keys).size === keys.length;
  world.check(once, "poster told", () => `${tracked.id}: the poster was told twice, with no fault`);
}

function checkOperatorsTold(world: World, tracked: Tracked): void {
  const { id, model, alerts } = tracked;
  const others = [
    "poster",
    "late oppose",
    model.resolution,
    ...(isOperatorsReview(model) ? ["opposed"] : []),
  ];
  const expected = {
    // One that is overtaken by the closing, in the very same commit, never waited on anyone.
    escalated: noticesOf(tracked).filter(({ about, state }) => !others.includes(about) && isOpen(state))
      .length,
    dissent: model.dissentAlerts.length,
    // A review's objections are for its poster, and page nobody.
    ...(model.protocol === "review" && { dissent: 0, poster_asked: 0 }),
  };
  for (const [reason, count] of Object.entries(expected)) {
    const sent = [...alerts.values()].filter((each) => each === reason).length;
    world.check(sent === count, "operators told", () => `${id}: ${sent} "${reason}" alerts, not ${count}`);
  }
}

/** The first text and each amendment get one discussion and one critique round at most. */
const REVIEW_ROUNDS = 2 * (1 + AGENT_AMENDMENTS);

/** Left to agents, a review has a bounded number of rounds, and its poster has one turn after each. */
function checkReviewBounded(world: World, { id, steered, wakes, told }: Tracked): void {
  if (steered) return;
  const rounds = new Set(wakes.map(({ stage }) => stage)).size;
  const turns = new Set(told.filter(({ reason }) => reason === "poster_asked").map(({ key }) => key)).size;
  const bounded = Math.max(rounds, turns) <= REVIEW_ROUNDS;
  world.check(bounded, "wakes", () => `${id} took ${rounds} rounds, and ${turns} turns of its poster`);
  world.count(`reviews left to agents, with rounds: ${rounds}`);
}

/** After a fault a message may repeat, but none may be skipped or come before its turn. */
function checkThreads(world: World, tracked: Tracked, chat: Chat): void {
  const { id, model } = tracked;
  // A held call's thread tells the call, and none of the answers.
  const story = isConfidential(model) ? tracked.story.slice(0, model.call ? 1 : 0) : tracked.story;
  const threads = chat.threadsOf(id);
  // A thread also quotes the objections that it carries, and a claim's quotes its parent.
  const others = world.bulletins
    .flatMap((each) =>
      each === tracked
        ? model.conditions.flatMap((c) => (c.raisedBy === OPERATOR ? c.text : []))
        : each.story,
    )
    .filter((token) => !story.includes(token));
  const told = threads.map((messages) =>
    [...new Set(tokensIn(messages.join("\n")))].filter((token) => !others.includes(token)),
  );
  for (const tokens of told) {
    const ordered = tokens.every((token, index) => token === story[index]);
    world.check(ordered, "thread order", () => `${id}: its thread has ${tokens}, not ${story}`);
  }
  const whole = threads.filter((_, index) => told[index]!.length === story.length);
  world.check(whole.length > 0, "thread order", () => `${id}: no thread has all of ${story}`);
  const once = !world.scenario.calm || (threads.length === 1 && !chat.hasRepeats());
  world.check(once, "thread order", () => `${id}: a thread or message was repeated, with no fault`);
  if (isOpen(model)) return;

  const closed = tracked.states.find((state) => !isOpen(state.model))!.model;
  const ends = whole.map((messages) => {
    const text = spellOut(messages.join("\n").replaceAll("\n", " "), model);
    return omissions(
      text.slice(text.indexOf(`${id} closed as`)),
      id,
      closed,
      isConfidential(model) ? OUTSIDER : OPERATOR,
    );
  });
  const shown = ends.some((missing) => missing.length === 0);
  world.check(shown, "objections shown", () => `${id}: the outcome in its thread lacks ${ends[0]}`);
}

/** For when nothing is left to happen. */
export function checkEnding(world: World, tracked: Tracked, chat: Chat): void {
  const { id, model } = tracked;
  const mayStayOpen = model.protocol === "fyi" && model.expiresAt === null;
  world.check(mayStayOpen || !isOpen(model), "ends", () => `${id} still waits on ${model.waitingOn}`);
  checkPosterTold(world, tracked);
  for (const [agent, heard] of tracked.followers)
    world.check(
      heard || !world.canWake(agent),
      "poster told",
      () => `${id} blocked ${agent}, who never heard its end`,
    );
  checkOperatorsTold(world, tracked);
  if (model.protocol === "review") checkReviewBounded(world, tracked);
  if (world.scenario.hasThreads) checkThreads(world, tracked, chat);
  world.count(`closed: ${model.resolution ?? "never (fyi)"}`);
  for (const { about } of model.notices) if (about !== model.resolution) world.count(`notice: ${about}`);
}
