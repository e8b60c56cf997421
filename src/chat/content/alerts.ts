import { type Account, giveAccount, STANDING, withLateObjection } from "../../account/account.ts";
import { formatDollars } from "../../account/bill.ts";
import { quoteOptions } from "../../account/entries.ts";
import { tellMorning } from "../../account/morning.ts";
import { inline, listNames } from "../../account/phrases.ts";
import { drawQuestion, nameAttachment } from "../../account/question.ts";
import { nameActor, quoteConditions } from "../../account/quotes.ts";
import { findTextRevision } from "../../account/review.ts";
import { goesStale, nameStaleEnd, waitEndsAt } from "../../account/state.ts";
import type { Detail, Morning } from "../../account/views/schemas.ts";
import { clip } from "../../common/clip.ts";
import type { Actor } from "../../core/bulletin.ts";
import type { AlertReason } from "../../core/effects.ts";
import type { RecordedEvent } from "../../core/events.ts";
import { protocolOf } from "../../core/protocols/index.ts";
import { type Block, command, label, line, type Message, oneLine, quote } from "../format/message.ts";
import { formatHeading, formatTime, ICONS, stateIcon } from "./card.ts";
import { outcomeMessage, quoteBlocks, sectionBlocks, settlingCommands, showCommand } from "./outcome.ts";
import { isApproval, listNextSteps, type Step } from "../../account/next-steps.ts";

/** About what a phone's notification has room for, below the topic. */
const EXCERPT_LIMIT = 200;
const MOST_NAMES = 5;

/**
 * Who objects and why, for the top of an alert. `rest` is the account to show below it. That leaves the
 * objection out if the lead holds all of it.
 */
function takeLead(account: Account): { lead: Block[]; rest: Account } {
  const [section, ...others] = account.outcome;
  const objections = section?.quotes.filter(
    ({ answer, tone }) => answer && (tone === "bad" || tone === "warn"),
  );
  const first = objections?.find(({ tone }) => tone === "bad") ?? objections?.[0];
  if (!section || !objections || !first) return { lead: [], rest: account };

  const names = [...new Set(objections.flatMap(({ answer }) => answer?.agentId ?? []))];
  const who = names.length > 1 ? `Objections from ${listNames(names, MOST_NAMES)} · ` : "";
  const heading = label(`${ICONS[first.tone]} ${who}${first.heading}`);
  if (first.reservations || first.text.length > EXCERPT_LIMIT) {
    const why = (first.tone === "warn" && first.reservations) || first.text;
    return { lead: [heading, quote(clip(oneLine(why), EXCERPT_LIMIT))], rest: account };
  }
  const quotes = section.quotes.filter((each) => each !== first);
  const title = section.title === STANDING ? `Other ${STANDING.toLowerCase()}` : section.title;
  return {
    lead: [heading, quote(first.text)],
    rest: { ...account, outcome: quotes.length > 0 ? [{ title, quotes }, ...others] : others },
  };
}

const ALERT_ROOM = 8000;
const CLOSING_ROOM = 24_000;
const BRIEF_ROOM = 800;
/** The end of a command matters as much as its start. */
const CALL_ROOM = 3000;
const MENTIONS_PER_LINE = 20;
const CALL_CUT =
  "The call is too long to show whole, so no approval is offered here. Read it on the dashboard, or with:";
const ATTACHED = "Attached, and not shown in chat. Read on the dashboard or the command line";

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

const isCallCut = (detail: Detail): boolean =>
  protocolOf(detail).releasesCall === true && detail.body.length > CALL_ROOM;

/** The next steps that an alert or a digest may offer. A yes covers only what its giver saw. */
export const listAlertSteps = (detail: Detail): Step[] =>
  listNextSteps(detail).filter((step) => !(isApproval(step) && isCallCut(detail)));

/** News of a closure asks for no decision, so it does not offer to take the approval back. */
function settlingBlocks(detail: Detail, isClosure = false): Block[] {
  const steps = listAlertSteps(detail).filter(({ act }) => !(isClosure && act === "rule"));
  const pointer =
    isCallCut(detail) && listNextSteps(detail).some(isApproval)
      ? [line(CALL_CUT), showCommand(detail.id)]
      : [];
  return [...pointer, ...settlingCommands(detail, steps)];
}

/** Nobody should rule on text unseen, and the escalation channel may be all that an operator reads. */
export function questionBlocks(
  detail: Detail,
  room = protocolOf(detail).releasesCall ? CALL_ROOM : BRIEF_ROOM,
): Block[] {
  const revision = findTextRevision(detail);
  const lead = revision > 1 ? `The question, as amended to revision ${revision}` : "The question";
  return drawQuestion(detail, {
    text: (text, heading = lead) =>
      sectionBlocks(detail.id, room, [{ title: "", quotes: [{ heading, tone: "plain", text }] }]),
    options: (options) => quoteOptions(options).flatMap(quoteBlocks),
    attachments: (files) => quoteBlocks({ heading: ATTACHED, text: files.map(nameAttachment).join("\n") }),
  }).flat();
}

/** Whether the wait for a decision that the alert announces is still going on. */
export const isStillWaiting = ({ event }: Alert, detail: Detail): boolean =>
  (event.type === "escalated" || event.type === "poster_asked") &&
  detail.status === "open" &&
  detail.waitingOn === (event.type === "escalated" ? "operator" : "poster") &&
  event.deadlineMs === Date.parse(detail.deadline ?? "");

/** What happened, where the bulletin's present state does not say it. */
function describeNews(alert: Alert, detail: Detail): string | null {
  const { reason, event, actor } = alert;
  const who = actor ? nameActor(actor) : "its poster";
  const current = isStillWaiting(alert, detail);
  if (event.type === "dissent_alerted")
    return `⚠️ Dissent in the ${event.round} round: ${listNames(event.opposers)} oppose`;
  if (event.type === "escalated" && !current)
    return `It escalated as ${event.reason}, and has since moved on`;
  if (event.type === "poster_asked" && !current) return "It waited on its poster, and has since moved on";
  if (event.type === "amended") return `✏️ Amended by ${who} while it waited on you`;
  if (event.type === "answered") return `⚠️ ${event.vote.agentId} opposed it after it closed in favour`;
  return reason === "withdrawn" ? `Withdrawn by ${who} while it waited on you` : null;
}

function staleSentence(detail: Detail): string {
  const due = waitEndsAt(detail);
  return due === null || !goesStale(detail)
    ? ""
    : `Left alone, it closes as ${nameStaleEnd(detail)} on ${formatTime(due)}.`;
}

/** An alert shows the bulletin as it stands now, so that the commands fit the text above them. */
export function alertMessage(alert: Alert, detail: Detail, operators: string[]): Message {
  const account = withLateObjection(
    giveAccount(detail),
    alert.event.type === "answered" ? alert.event.vote : null,
  );
  const needsReader = detail.status === "open" || alert.reason === "late_objection";
  const { lead, rest } = needsReader ? takeLead(account) : { lead: [], rest: account };
  const { title, blocks } = outcomeMessage(detail, rest, alert.reason === "closed" ? BRIEF_ROOM : ALERT_ROOM);
  const news = describeNews(alert, detail);
  const escalated = alert.reason === "escalated" && news === null;
  return {
    title: formatHeading(detail),
    blocks: [
      // A phone's notification shows only the first lines.
      ...(news ? [label(news), ...lead, line(title)] : [...lead, label(title)]),
      ...(escalated ? mentions(operators) : []),
      ...blocks,
      ...(detail.status === "open" || (detail.heldCall && detail.openConditions > 0)
        ? questionBlocks(detail)
        : []),
      ...(alert.reason === "amended" ? [] : settlingBlocks(detail, alert.reason === "closed")),
      line(escalated ? staleSentence(detail) : ""),
    ],
  };
}

/** What an alert becomes once it needs no decision: in full, and then ever shorter. */
export function endedAlertMessages(ending: string, detail: Detail): Message[] {
  const { title, blocks } = outcomeMessage(detail, giveAccount(detail), BRIEF_ROOM);
  // An open bulletin has moved on, and this alert will not follow it.
  const bodies =
    detail.status === "closed"
      ? [
          [line(title), ...blocks, ...questionBlocks(detail)],
          [line(title), showCommand(detail.id)],
        ]
      : [[line("This alert no longer applies."), showCommand(detail.id)]];
  return bodies.map((body) => ({ title: formatHeading(detail), blocks: [label(ending), ...body] }));
}

/** For `closedNotify`, whose readers may never have seen the thread. */
export function closingMessage(detail: Detail): Message {
  const account = giveAccount(detail);
  const advice = account.entriesAreAdvice ? account.entries.toReversed() : [];
  const { title, blocks } = outcomeMessage(detail, account, CLOSING_ROOM, advice);
  return { title: formatHeading(detail), blocks: [label(title), ...blocks] };
}

export const wakeCapMessage = (cap: { maxWakesPerDay: number } | { maxCostPerDay: number }): Message => ({
  title: "⚠️ Agents are no longer being woken",
  blocks: [
    line(
      "maxCostPerDay" in cap
        ? `A day's wakes have cost ${formatDollars(cap.maxCostPerDay)} or more, which is maxCostPerDay.`
        : `They have been woken ${cap.maxWakesPerDay} times in a day, which is maxWakesPerDay.`,
    ),
    line("Wakes wait until there is room, and deadlines keep running. Raise that setting to go on now."),
  ],
});

function conditionBlocks(detail: Detail): Block[] {
  const { id, createdBy, conditions } = detail;
  const quotes = quoteConditions(conditions.filter(({ status }) => status === "open"));
  return [
    label(formatHeading(detail)),
    line(`${stateIcon(detail)} Posted by ${createdBy}. ${giveAccount(detail).explanation}`),
    ...sectionBlocks(id, BRIEF_ROOM, [{ title: "Open conditions", quotes }]),
    ...(detail.heldCall ? questionBlocks(detail) : []),
    ...settlingBlocks(detail),
  ];
}

export function morningBlocks(morning: Morning): Block[] {
  const { needs, sections, closing } = tellMorning(morning);
  return [
    label(needs),
    ...sections.flatMap(({ title, tone, entries }) => [
      label(`${ICONS[tone]} ${title}`),
      ...entries.flatMap(({ bulletinId: id, subject: topic, facts, reason }) => [
        line(id === null ? inline(topic) : formatHeading({ id, topic })),
        line(facts),
        ...(reason === null ? [] : [quote(reason)]),
      ]),
    ]),
    ...closing.map(line),
  ];
}

/** `waiting` is the oldest few of `total`. */
export function digestMessage(
  waiting: { detail: Detail; url: string | null }[],
  total: number,
  morning: Morning,
): Message {
  const entries = waiting.flatMap(({ detail, url }) => {
    if (detail.status === "closed") return [...conditionBlocks(detail), ...linkBlocks(url)];
    const { headline, outcome } = giveAccount(detail);
    return [
      label(formatHeading(detail)),
      line(`${stateIcon(detail)} ${headline} ${staleSentence(detail)}`),
      ...sectionBlocks(detail.id, BRIEF_ROOM, outcome),
      ...questionBlocks(detail),
      ...settlingBlocks(detail),
      ...linkBlocks(url),
    ];
  });
  const conditional = waiting.some(({ detail }) => detail.status === "closed");
  const rest =
    total > waiting.length
      ? [
          line(`And ${total - waiting.length} more:`),
          command(`/bulletin list${conditional ? " --conditions" : ""}`),
        ]
      : [];
  return {
    title: "📬 Daily digest",
    blocks: [
      ...morningBlocks(morning),
      ...(total > 0 ? [label(`Still waiting (${total})`)] : []),
      ...entries,
      ...rest,
    ],
  };
}
