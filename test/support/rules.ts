import { decidePost } from "../../src/core/acts/post.ts";
import { overdueEvents } from "../../src/core/advance.ts";
import { decide } from "../../src/core/decide.ts";
import { evolveAll } from "../../src/core/evolve.ts";
import { DEFAULT_POLICY } from "../../src/core/policy.ts";

export const agent = (id) => ({ kind: "agent", id });
export const OPERATOR = { kind: "operator", id: "operator" };
export const POSTER = agent("lead");
export const NAMES = ["ada", "bo", "cy", "di", "ed", "flo", "gus", "hal", "ida", "jo"];

export const postOf = (protocol, size = 3, { policy = {}, ...more } = {}) => ({
  id: "blt-1",
  poster: POSTER,
  board: "general",
  protocol,
  topic: "Ship it?",
  body: "The plan.",
  options: [],
  subscribers: NAMES.slice(0, size),
  required: [],
  urgent: false,
  parentId: null,
  parentHidden: false,
  depth: 0,
  policy: { ...DEFAULT_POLICY, ...policy },
  closedNotify: null,
  ...more,
});

/** One bulletin under the pure rules. Each step gives the types of its events, or its refusal's code. */
export function deliberation(...args) {
  const story = {
    nowMs: 0,
    bulletin: decidePost(postOf(...args), 0).posted.bulletin,
    apply(events) {
      story.bulletin = evolveAll(story.bulletin, events, story.nowMs);
      return events.map(({ type }) => type);
    },
    act(command) {
      const decision = decide(story.bulletin, command, story.nowMs);
      return decision.ok ? story.apply(decision.events) : decision.refusal.code;
    },
    /** `stance` is a position, or "position:choice". */
    answer(id, stance, { body = "Because.", ...more } = {}) {
      const [position, choice] = stance?.split(":") ?? [];
      const text = { body, reservations: position === "partial" ? "But." : null, model: null };
      return story.act({
        type: "answer",
        actor: agent(id),
        round: story.bulletin.round,
        position,
        choice,
        text,
        ...more,
      });
    },
    /** Answers for the roster in order; "-" is silence. */
    round(stances, more) {
      const { round } = story.bulletin;
      for (const [index, stance] of stances.split(" ").entries()) {
        if (stance !== "-") story.answer(NAMES[index], stance, { round, ...more });
      }
      return story;
    },
    amend: (body = `Plan ${story.bulletin.revisions.length + 1}.`, actor = POSTER, options = []) =>
      story.act({ type: "amend", actor, options, text: { topic: "Ship it?", body, note: null } }),
    /** Unless a test says otherwise, nothing can wake anyone. */
    minutes(count, unwakeable = NAMES) {
      story.nowMs += count * 60_000;
      return story.apply(overdueEvents(story.bulletin, story.nowMs, unwakeable));
    },
    /** The resolution, the escalation's reason, or who it waits on in which round. */
    get state() {
      const { closure, escalation, waitingOn, round } = story.bulletin;
      return closure?.resolution ?? escalation?.reason ?? (waitingOn === "subscribers" ? round : waitingOn);
    },
  };
  return story;
}

/** A consensus whose critiques are `stances`, after a discussion in which all abstained. */
export function critiqued(stances, more) {
  const size = stances.split(" ").length;
  return deliberation("consensus", size, more).round(Array(size).fill("abstain").join(" ")).round(stances);
}
