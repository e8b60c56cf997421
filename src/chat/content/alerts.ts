import type { Actor } from "../../core/bulletin.ts";
import type { AlertReason } from "../../core/effects.ts";
import type { RecordedEvent } from "../../core/events.ts";
import { protocolOf } from "../../core/protocols/index.ts";
import { plural } from "../../text/quote.ts";
import { dueOf, headlineOf } from "../../text/wording.ts";
import type { Detail } from "../../views/schemas.ts";
import { type Block, command, label, line, type Message } from "../message.ts";
import { commandsFor } from "./commands.ts";
import { lateObjectionOf, otherAnswersOf, outcomeMessage, quotesWithin, standingOf } from "./outcome.ts";
import { headingOf, iconOf, nameOf, someOf, whenOf } from "./phrases.ts";
import { optionBlocks } from "./thread.ts";

const ALERT_ROOM = 8000;
const NOTICE_ROOM = 24_000;
const BRIEF_ROOM = 800;
const MENTIONS_PER_LINE = 20;

export interface Alert {
  reason: AlertReason;
  event: RecordedEvent;
  actor: Actor | null;
}

export const linkBlocks = (url: string | null): Block[] =>
  url ? [{ kind: "link", label: "Open the thread", url }] : [];

function mentions(userIds: string[]): Block[] {
  const lines = Math.ceil(userIds.length / MENTIONS_PER_LINE);
  return Array.from({ length: lines }, (_, index) => ({
    kind: "mention",
    userIds: userIds.slice(index * MENTIONS_PER_LINE, (index + 1) * MENTIONS_PER_LINE),
  }));
}

/** Nobody should rule on text unseen, and the escalation channel may be all that an operator reads. */
function questionBlocks({ id, revision, body, options }: Detail): Block[] {
  const heading = revision > 1 ? `The question, as amended to revision ${revision}` : "The question";
  return [...quotesWithin(id, BRIEF_ROOM, [[{ heading, text: body }]]), ...optionBlocks(options)];
}

/** What happened, where the bulletin's present state does not say it. */
function newsOf({ reason, event, actor }: Alert, detail: Detail): string | null {
  const who = actor ? nameOf(actor) : "its poster";
  const current = "deadlineMs" in event && event.deadlineMs === Date.parse(detail.deadline ?? "");
  if (event.type === "dissent_alerted")
    return `⚠️ Dissent in the ${event.round} round: ${someOf(event.opposers, 8)} oppose`;
  if (event.type === "escalated" && !current)
    return `It escalated as ${event.reason}, and has since moved on`;
  if (event.type === "poster_asked" && !current) return "It waited on its poster, and has since moved on";
  if (event.type === "amended") return `✏️ Amended by ${who} while it waited on you`;
  if (event.type === "answered") return `⚠️ ${event.vote.agentId} opposed it after it closed in favour`;
  return reason === "withdrawn" ? `Withdrawn by ${who} while it waited on you` : null;
}

function staleSentence(detail: Detail): string {
  const due = dueOf(detail);
  return due === null ? "" : `Left alone, it closes as stale on ${whenOf(due)}.`;
}

/** It shows the bulletin as it stands now, so that the commands fit the text above them. */
export function alertMessage(alert: Alert, detail: Detail, operators: string[]): Message {
  const late = alert.event.type === "answered" ? lateObjectionOf(detail, alert.event.vote) : [];
  const { title, blocks } = outcomeMessage(detail, alert.reason === "closed" ? BRIEF_ROOM : ALERT_ROOM, [
    late,
  ]);
  const news = newsOf(alert, detail);
  const escalated = alert.reason === "escalated" && news === null;
  return {
    title: headingOf(detail),
    blocks: [
      ...(escalated ? mentions(operators) : []),
      ...(news ? [label(news), line(title)] : [label(title)]),
      ...blocks,
      ...(detail.status === "open" ? questionBlocks(detail) : []),
      ...(alert.reason === "amended" ? [] : commandsFor(detail)),
      line(escalated ? staleSentence(detail) : ""),
    ],
  };
}

/** For `closedNotify`, whose readers may never have seen the thread. */
export function noticeMessage(detail: Detail): Message {
  const advice = protocolOf(detail).advises ? [otherAnswersOf(detail)] : [];
  const { title, blocks } = outcomeMessage(detail, NOTICE_ROOM, advice);
  return { title: headingOf(detail), blocks: [label(title), ...blocks] };
}

export const wakeCapMessage = (maxWakesPerDay: number): Message => ({
  title: "⚠️ Agents are no longer being woken",
  blocks: [
    line(`They have been woken ${maxWakesPerDay} times in a day, which is maxWakesPerDay.`),
    line("Wakes wait until there is room, and deadlines keep running. Raise that setting to go on now."),
  ],
});

/** `waiting` is the oldest few of `total`. */
export function digestMessage(waiting: { detail: Detail; url: string | null }[], total: number): Message {
  const entries = waiting.flatMap(({ detail, url }) => [
    label(headingOf(detail)),
    line(`${iconOf(detail)} ${headlineOf(detail)} ${staleSentence(detail)}`),
    ...quotesWithin(detail.id, BRIEF_ROOM, [standingOf(detail)]),
    ...questionBlocks(detail),
    ...commandsFor(detail),
    ...linkBlocks(url),
  ]);
  const rest =
    total > waiting.length ? [line(`And ${total - waiting.length} more:`), command("/bulletin list")] : [];
  return {
    title: `📬 Daily digest: ${plural(total, "bulletin")} waiting on you`,
    blocks: [...entries, ...rest],
  };
}
