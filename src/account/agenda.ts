import { protocolOf } from "../core/protocols/index.ts";
import { giveAccount } from "./account.ts";
import { fenceQuestion, fenceSections, QUOTE_WARNING } from "./fence.ts";
import { adviseOnConditions, describePosterSteps } from "./outcome.ts";
import { inline, paragraphs } from "./phrases.ts";
import { type Quote, quoteClosing, quoteConditions } from "./quotes.ts";
import { answerNoun, answerTool, summaryLine, titleDecided, waitEndsAt } from "./state.ts";
import type { Detail, Summary } from "./views/schemas.ts";

const ROOM_EACH = 2000;
/** For open conditions that go before every turn: a sentence of the first few. */
export const REMINDER_ROOM = 300;

/** What is before one agent. */
export interface Agenda {
  /** The bulletins that the agent owes an answer. */
  owed: Detail[];
  /** The agent's own bulletins that wait on it. */
  toMove: Detail[];
  /** The agent's own bulletins that have open conditions. */
  conditional: Detail[];
  /** What the agent has not seen: `fyi` bulletins, and news of those that it objected to. */
  notices: Detail[];
  /** Whether any list was cut at the limit. */
  more: boolean;
}

const writeQuestion = (detail: Detail, hasTools = true): string =>
  fenceQuestion(
    { ...detail, id: hasTools ? detail.id : null },
    `From ${inline(detail.createdBy)}: ${inline(detail.topic)}`,
    ROOM_EACH,
  ).join("\n");

function owedEntry(detail: Detail): string {
  const { id, revision, round, escalation } = detail;
  const deadline = waitEndsAt(detail);
  const due = deadline === null || escalation ? "" : ` by ${deadline}`;
  const unread = [protocolOf(detail).hasEvidence && "evidence", round === "critique" && "responses"].filter(
    Boolean,
  );
  const first =
    unread.length > 0
      ? `Read the ${unread.join(" and the ")} first: bulletin_list with its bulletinId. `
      : "";
  return (
    `## ${id} needs your ${answerNoun(round)}${due}\n${writeQuestion(detail)}\n` +
    `${first}Answer with ${answerTool(detail)}, naming revision ${revision}.`
  );
}

function toMoveEntry(detail: Detail): string {
  const account = giveAccount(detail);
  return (
    `## ${detail.id} waits on you until ${waitEndsAt(detail)}\nOn ${inline(detail.topic)}. ${account.explanation} ` +
    `${describePosterSteps(account)}\n${fenceSections(detail.id, ROOM_EACH, account.outcome)}`
  );
}

function conditionalEntry(detail: Detail, room: number): string {
  const { id, topic, conditions } = detail;
  const quotes = quoteConditions(conditions.filter(({ status }) => status === "open"));
  return (
    `## ${id} has open conditions\n${inline(topic)} is not approved until each is met. ` +
    `${adviseOnConditions(detail, giveAccount(detail))}\n${fenceSections(id, room, [{ title: "", quotes }])}`
  );
}

/** How each was met is a quote of its own, so that a long condition cannot cut it off. */
const quoteFulfilments = ({ conditions }: Detail): Quote[] =>
  conditions.flatMap(({ id, raisedBy, fulfilledBy, note }) =>
    note === null
      ? []
      : [
          {
            heading: `${inline(fulfilledBy ?? "")} fulfilled ${id}, raised by ${raisedBy}, and says how`,
            tone: "good",
            text: note,
          },
        ],
  );

/** For an agent that objected or had reservations. */
function outcomeEntry(detail: Detail, hasTools: boolean): string {
  const { id, topic, conditions, amendments } = detail;
  const { headline, explanation } = giveAccount(detail);
  const amended = amendments
    .slice(-1)
    .map(({ revision, note }): Quote => ({
      heading: `Why it was amended to revision ${revision}`,
      tone: "plain",
      text: note ?? "",
    }))
    .filter(({ text }) => text !== "");
  const quoted = fenceSections(hasTools ? id : null, ROOM_EACH, [
    { title: "", quotes: [...quoteClosing(detail), ...amended] },
    { title: "", quotes: quoteFulfilments(detail) },
    { title: "Conditions", quotes: quoteConditions(conditions.map((each) => ({ ...each, note: null }))) },
  ]);
  return paragraphs(
    `## ${headline}\nYou raised a point on ${inline(topic)}. ${explanation} Nothing is asked of you.`,
    quoted,
  );
}

const noticeEntry = (detail: Detail, hasTools = true): string =>
  detail.status === "closed"
    ? outcomeEntry(detail, hasTools)
    : `## ${detail.id} is for your information\n${writeQuestion(detail, hasTools)}`;

/** `text`, and then the notices that go along with it. */
export const appendNotices = (text: string, notices: Detail[], hasTools = true): string =>
  paragraphs(
    text,
    notices.length > 0 && `# Other bulletins, which need no answer\n${QUOTE_WARNING}`,
    ...notices.map((notice) => noticeEntry(notice, hasTools)),
  );

/** As Markdown; null if there is nothing. */
export function agendaText(
  { owed, toMove, conditional, notices, more }: Agenda,
  conditionRoom = ROOM_EACH,
): string | null {
  const entries = [
    ...owed.map(owedEntry),
    ...toMove.map(toMoveEntry),
    ...conditional.map((detail) => conditionalEntry(detail, conditionRoom)),
    ...notices.map((notice) => noticeEntry(notice)),
  ];
  if (entries.length === 0) return null;
  return paragraphs(
    `# Your bulletins\n${QUOTE_WARNING}`,
    ...entries,
    more && "There are more: call bulletin_list when these are done.",
  );
}

export const openBulletinsText = (summaries: Summary[]): string =>
  summaries.length === 0
    ? "No bulletin is open."
    : ["# Open bulletins", ...summaries.map(summaryLine)].join("\n");

export const decidedText = (summaries: Summary[]): string | false =>
  summaries.length > 0 && [`# ${titleDecided(summaries)}`, ...summaries.map(summaryLine)].join("\n");
