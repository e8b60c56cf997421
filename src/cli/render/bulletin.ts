import type { FullBulletin } from "../../board/results.ts";
import { recordFacts } from "../../reports/record-text.ts";
import { paragraphs, plural } from "../../text/quote.ts";
import { answerNoun, dueOf, headlineOf, meaningOf, standingWordsOf, wordsOf } from "../../text/wording.ts";
import type { AnswerView } from "../../views/schemas.ts";
import type { Paint } from "../terminal.ts";
import { oneLine, paintPosition, quoted, relativeTime, styleOfState } from "./words.ts";

const section = (title: string, entries: string[], paint: Paint): string | false =>
  entries.length > 0 && `${paint("bold", title)}\n${entries.join("\n")}`;

function renderAnswer(answer: AnswerView, { revision }: FullBulletin, words: string, paint: Paint): string {
  const choice = answer.choice === null ? "" : ` for ${oneLine(answer.choice)}`;
  const notes = [
    answerNoun(answer.round),
    revision > 1 && `revision ${answer.revision}`,
    answer.late && "late",
    answer.model,
  ];
  const byline = `${oneLine(answer.agentId)}: ${paintPosition(answer.position, paint)}${choice}`;
  return `  ${byline} ${paint("dim", oneLine(`(${notes.filter(Boolean).join(", ")})`))}\n${quoted(words, paint)}`;
}

function heading(bulletin: FullBulletin, paint: Paint): string {
  const { approved, choice, deadline, waitingOn } = bulletin;
  const due = dueOf(bulletin);
  const goesStale = waitingOn === "operator" || due !== deadline;
  const facts = [
    meaningOf(bulletin),
    approved !== null && (approved ? "Approved." : "Not approved."),
    choice !== null && `Choice: ${oneLine(choice)}.`,
    due !== null && `${goesStale ? "It goes stale" : "The deadline is"} ${relativeTime(due)}.`,
  ];
  const headline = paint("bold", paint(styleOfState(bulletin), oneLine(headlineOf(bulletin))));
  return [headline, facts.filter(Boolean).join(" ")].filter(Boolean).join("\n");
}

function question(bulletin: FullBulletin, paint: Paint): string {
  const { topic, protocol, board, createdBy, createdAt, revision, urgent, parentId, options, subscribers } =
    bulletin;
  const about = [
    `${urgent ? "urgent " : ""}${protocol} on ${board}`,
    `posted by ${createdBy} ${relativeTime(createdAt)}`,
    `to ${subscribers.join(", ")}`,
    revision > 1 && `revision ${revision}`,
    parentId !== null && `follows ${parentId}`,
  ];
  return [
    paint("bold", oneLine(topic)),
    paint("dim", oneLine(about.filter(Boolean).join(" · "))),
    quoted(bulletin.body, paint),
    ...options.map((option) => `  Option: ${oneLine(option)}`),
  ].join("\n");
}

/** Newest first. The latest text is the question itself, so only the reason for it is shown. */
function revisions({ record, revision: latest }: FullBulletin, paint: Paint): string[] {
  if (latest === 1) return [];
  return record.revisions.toReversed().map(({ revision, by, at, note, topic, body, options }) => {
    const text = [topic, body, ...options.map((option) => `Option: ${option}`)].join("\n");
    return [
      `  ${revision}, by ${oneLine(by)} ${relativeTime(at)}${revision === latest ? ", as above" : ""}`,
      revision < latest && quoted(text, paint),
      note !== null && `  Why it changed:\n${quoted(note, paint)}`,
    ]
      .filter(Boolean)
      .join("\n");
  });
}

function nextSteps({ id, waitingOn, revision, options, silent }: FullBulletin): string[] {
  const named = revision > 1 ? ` --revision ${revision}` : "";
  const choice = options.length > 0 ? " --choice OPTION" : "";
  if (waitingOn === "poster") return [`accept ${id}${named}`, `amend ${id} --body TEXT`, `withdraw ${id}`];
  if (waitingOn !== "operator") return [];
  return [
    `rule ${id} approve --reason TEXT${choice}${named}`,
    `rule ${id} reject --reason TEXT${named}`,
    silent.length > 0 ? `retry ${id}` : `amend ${id} --body TEXT`,
  ];
}

/** The outcome first, then the question and every answer. */
export function renderBulletin(bulletin: FullBulletin, paint: Paint): string {
  const { closedBy, sealedCount } = bulletin;
  const answers = (list: AnswerView[], words: (answer: AnswerView) => string): string[] =>
    list.map((answer) => renderAnswer(answer, bulletin, words(answer), paint));
  const conditions = bulletin.conditions.map(
    ({ id, raisedBy, status, text, note, fulfilledBy }) =>
      `  ${id}, raised by ${raisedBy}: ${paint(status === "open" ? "yellow" : "green", status)}\n${quoted(text, paint)}` +
      (note === null ? "" : `\n  ${oneLine(fulfilledBy ?? "")} says how:\n${quoted(note, paint)}`),
  );
  const closing = closedBy?.verdict ? `ruled: ${closedBy.verdict}` : "withdrew it";
  return paragraphs(
    heading(bulletin, paint),
    section("Standing objections and reservations", answers(bulletin.standing, standingWordsOf), paint),
    section("Conditions", conditions, paint),
    closedBy?.note && section(`${oneLine(closedBy.name)} ${closing}`, [quoted(closedBy.note, paint)], paint),
    section(
      "Record",
      recordFacts(bulletin.record).map(([label, text]) => `  ${label}: ${oneLine(text)}`),
      paint,
    ),
    question(bulletin, paint),
    section("Revisions", revisions(bulletin, paint), paint),
    section("Responses", answers(bulletin.responses, wordsOf), paint),
    section("Critiques", answers(bulletin.critiques, wordsOf), paint),
    sealedCount > 0 && paint("dim", `Sealed until the round ends: ${plural(sealedCount, "answer")}.`),
    section(
      "To settle it",
      nextSteps(bulletin).map((step) => `  bulletin ${oneLine(step)}`),
      paint,
    ),
  );
}
