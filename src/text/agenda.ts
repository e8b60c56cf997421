import { giveAccount } from "../account/account.ts";
import { inline, paragraphs } from "../account/phrases.ts";
import { quoteConditions } from "../account/quotes.ts";
import { answerNoun, answerTool, summaryLine, waitEndsAt } from "../account/state.ts";
import type { Detail, Summary } from "../views/schemas.ts";
import { adviseOnConditions, describePosterSteps } from "./outcome.ts";
import { fenceSections, fenceText, QUOTE_WARNING } from "./quote.ts";

const ROOM_EACH = 2000;

/** What is before one agent. */
export interface Agenda {
  /** It owes these an answer. */
  owed: Detail[];
  /** It posted these, and they wait on it. */
  toMove: Detail[];
  /** It posted these, and they have open conditions. */
  conditional: Detail[];
  /** `fyi` bulletins that it has not seen. */
  notices: Detail[];
  /** Whether any list was cut at the limit. */
  more: boolean;
}

function writeQuestion({ id, createdBy, topic, body, options }: Detail): string {
  const heading = `From ${inline(createdBy)}: ${inline(topic)}`;
  const listed = options.length > 0 ? `\nOptions: ${options.map(inline).join(", ")}` : "";
  return fenceText(id, ROOM_EACH, heading, body) + listed;
}

function owedEntry(detail: Detail): string {
  const { id, revision, round, escalation } = detail;
  const deadline = waitEndsAt(detail);
  const due = deadline === null || escalation ? "" : ` by ${deadline}`;
  const first = round === "critique" ? "Read the responses first: bulletin_list with its bulletinId. " : "";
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

function conditionalEntry(detail: Detail): string {
  const { id, topic, conditions } = detail;
  const quotes = quoteConditions(conditions.filter(({ status }) => status === "open"));
  return (
    `## ${id} has open conditions\n${inline(topic)} is not approved until each is met. ` +
    `${adviseOnConditions(detail, giveAccount(detail))}\n${fenceSections(id, ROOM_EACH, [{ title: "", quotes }])}`
  );
}

const noticeEntry = (detail: Detail): string =>
  `## ${detail.id} is for your information\n${writeQuestion(detail)}`;

/** `text`, and then the notices that go along with it. */
export const appendNotices = (text: string, notices: Detail[]): string =>
  paragraphs(
    text,
    notices.length > 0 && `# Other bulletins, which need no answer\n${QUOTE_WARNING}`,
    ...notices.map(noticeEntry),
  );

/** As Markdown; null if there is nothing. */
export function agendaText({ owed, toMove, conditional, notices, more }: Agenda): string | null {
  const entries = [
    ...owed.map(owedEntry),
    ...toMove.map(toMoveEntry),
    ...conditional.map(conditionalEntry),
    ...notices.map(noticeEntry),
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
