import type { FullBulletin } from "../../../src/board/operations/results.ts";
import type { AnswerView, Detail } from "../../../src/account/views/schemas.ts";
import { mayMoveTo } from "../model/queue.ts";
import * as rules from "../model/state.ts";
import type { Answer, Model } from "../model/state.ts";
import { tokenIn, tokensIn } from "../random.ts";
import { OPERATOR_NAME, OUTSIDER } from "../scenario.ts";
import type { World } from "../world.ts";
import { statesSince, type Tracked } from "./tracked.ts";

const ALIAS = "(alias)";

const WORDED = ["answers", "standing", "notes", "conditions"];

const publicName = (who: string) => (who === rules.OPERATOR ? OPERATOR_NAME : who);

const lineOf = (name: string, a: Answer | AnswerView) =>
  [tokenIn(a.body), name, a.round, a.revision, a.position, a.choice, a.reservations, a.late].join(" ");

function expectedView(m: Model, reader: string) {
  const isEarlier = (a: Answer) => a.round === "discussion" || a.revision < rules.revisionOf(m);
  const hidden = (a: Answer) => rules.namesAreHidden(m, reader) && isEarlier(a) && a.agent !== reader;
  const lines = (answers: Answer[]) => answers.map((a) => lineOf(hidden(a) ? ALIAS : a.agent, a)).toSorted();
  const sealedRound = m.policy.sealed && m.protocol !== "fyi" && rules.roundIsOpen(m);
  const { body, options, attachments } = m.texts.at(-1)!;
  const having = (position: string) => rules.counted(m).filter((a) => a.position === position).length;
  return {
    answers: lines(m.answers.filter((a) => rules.maySee(a, reader))),
    resolution: m.resolution,
    waitingOn: m.waitingOn,
    reason: m.reason,
    round: m.round,
    revision: rules.revisionOf(m),
    text: [body, options, attachments.map((text) => text.length)],
    deadline: m.deadline,
    roster: m.roster.toSorted(),
    pending: rules.owing(m).toSorted(),
    silent: rules.silent(m).toSorted(),
    approved: rules.approved(m),
    verdict: m.ruling,
    used: m.call?.used,
    choice: m.choice,
    standing: lines(rules.standing(m, reader)),
    notes: m.notes.map((note) => `${publicName(note.by)} ${note.text} ${note.revision}`),
    conditions: m.conditions.map((c) => `${publicName(c.raisedBy)} ${c.text} ${c.status}`).toSorted(),
    tally:
      sealedRound && reader !== rules.OPERATOR ? null : ["align", "partial", "oppose", "abstain"].map(having),
  };
}

function actualView(d: Detail): ReturnType<typeof expectedView> {
  // An alias can be no agent's id, and comes without the time that would give its owner away.
  const nameOf = (a: AnswerView) => (/\W/.test(a.agentId) && a.timestamp === null ? ALIAS : a.agentId);
  const lines = (answers: AnswerView[]) => answers.map((a) => lineOf(nameOf(a), a)).toSorted();
  return {
    answers: lines([...d.responses, ...d.critiques]),
    resolution: d.resolution,
    waitingOn: d.waitingOn,
    reason: d.escalation && d.escalation.reason,
    round: d.round,
    revision: d.revision,
    text: [tokenIn(d.body), d.options, d.attachments.map(({ size }) => size)],
    deadline: d.deadline === null ? null : Date.parse(d.deadline),
    roster: d.subscribers.toSorted(),
    pending: d.pending.toSorted(),
    silent: d.silent.toSorted(),
    approved: d.approved,
    verdict: d.verdict,
    used: d.heldCall && d.heldCall.usedAt !== null,
    choice: d.choice,
    standing: lines(d.standing.filter((a) => !("bulletinId" in a))),
    notes: d.notes.map((note) => `${note.by} ${note.text} ${note.revision}`),
    conditions: d.conditions.map((c) => `${c.raisedBy} ${c.text} ${c.status}`).toSorted(),
    tally: d.tally && [d.tally.align, d.tally.partial, d.tally.oppose, d.tally.abstain],
  };
}

function differences(m: Model, reader: string, detail: Detail, isWake: boolean): string[] {
  const actual = actualView(detail);
  // A wake that was queued is told its own, later deadline.
  if (isWake && m.waitingOn === "subscribers" && mayMoveTo(m, actual.deadline!)) actual.deadline = m.deadline;
  const blank = (key: string, value: unknown) =>
    rules.wordsAreHidden(m, reader) && WORDED.includes(key)
      ? (value as string[]).map((line) => line.replace(/zq[a-z]{10}|\(withheld.*?\)/g, "")).toSorted()
      : value;
  return Object.entries(expectedView(m, reader))
    .map(([key, value]) => [key, JSON.stringify(blank(key, actual[key])), JSON.stringify(blank(key, value))])
    .filter(([, got, wanted]) => got !== wanted)
    .map(([key, got, wanted]) => `${key} is ${got}, and the model has ${wanted}`);
}

/** A held call that was dropped over an objection is said to be stopped, in place of its resolution. */
export const spellOut = (text: string, { call, resolution }: Model) =>
  call && (resolution === "stale" || resolution === "withdrawn")
    ? text.replaceAll("was stopped by its reviewers", `closed as ${resolution}`)
    : text;

/** What an outcome must say: how it stands, the turnout, and each standing objection and reservation. */
export function omissions(text: string, id: string, m: Model, reader: string): string[] {
  const answered = rules.counted(m).length;
  const quoted = rules.wordsAreHidden(m, reader) ? [] : rules.standing(m, reader);
  // While the tally is sealed, so is the number who abstained.
  const abstained = expectedView(m, reader).tally?.at(-1) ?? 0;
  const turnout =
    abstained === 0
      ? `${answered} of ${m.roster.length} answered`
      : `${answered - abstained} of ${m.roster.length} voted; ${abstained} abstained`;
  return [
    id,
    m.resolution ?? m.reason ?? "poster",
    ...(m.protocol === "fyi" ? [] : [turnout]),
    ...quoted.map((a) => (a.position === "oppose" ? a.body : a.reservations!)),
  ].filter((part) => !spellOut(text, m).includes(part));
}

export const hasOutcome = (m: Model) => m.waitingOn !== "subscribers" && m.waitingOn !== "nobody";

/** `output` was put together for `reader` by work that began at `since`. */
export function checkNothingSealed(world: World, reader: string, output: unknown, since: number): void {
  const shown = new Set(tokensIn(JSON.stringify(output)));
  for (const tracked of world.bulletins) {
    const question = tracked.story.find((token) => reader === OUTSIDER && shown.has(token));
    world.check(!question, "sealed", () => `${reader} is no member, and was shown ${question}`);
    const states = statesSince(tracked, since);
    for (const { agent, body, reservations } of tracked.model.answers) {
      if (!shown.has(body) && !shown.has(reservations ?? "")) continue;
      const free = states.some((m) => m.answers.some((a) => a.body === body && rules.maySee(a, reader)));
      world.check(free, "sealed", () => `${reader} was shown ${agent}'s sealed answer ${body}`);
    }
  }
}

/** Gives the state that the view shows, of those since the work began. */
export function checkView(
  world: World,
  tracked: Tracked,
  reader: string,
  view: Detail | FullBulletin,
  since: number,
  isWake = false,
): Model | undefined {
  checkNothingSealed(world, reader, view, since);
  const shown = statesSince(tracked, since).findLast(
    (m) => differences(m, reader, view, isWake).length === 0,
  );
  const detail = () =>
    `${tracked.id} for ${reader}: ${differences(tracked.model, reader, view, isWake).join("; ")}`;
  world.check(shown !== undefined, "model", detail);
  if (shown && hasOutcome(shown) && "outcome" in view) {
    const missing = omissions(view.outcome ?? "", tracked.id, shown, reader);
    world.check(missing.length === 0, "objections shown", () => `${view.outcome} lacks ${missing}`);
  }
  return shown;
}
