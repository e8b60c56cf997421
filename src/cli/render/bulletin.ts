import { giveAccount } from "../../account/account.ts";
import { formatCommand } from "../../account/next-steps.ts";
import { paragraphs, sentences } from "../../account/phrases.ts";
import type { Quote } from "../../account/quotes.ts";
import { listRecordFacts } from "../../account/record.ts";
import { findTextRevision, isRestated } from "../../account/review.ts";
import { goesStale, hasOutcome, joinFacts, nameStaleEnd, waitEndsAt } from "../../account/state.ts";
import type { FullBulletin } from "../../board/operations/results.ts";
import { drawQuestion, nameAttachment, writePlainly } from "../../account/question.ts";
import type { Paint } from "../../common/terminal.ts";
import { oneLine, quoted, relativeTime, renderQuote, shellWord, TONE_STYLES } from "./words.ts";

const section = (title: string, entries: string[], paint: Paint): string | false =>
  entries.length > 0 && `${paint("bold", title)}\n${entries.join("\n")}`;

function describeDue(bulletin: FullBulletin): string | false {
  const due = waitEndsAt(bulletin);
  const ending = nameStaleEnd(bulletin) === "stale" ? "It goes stale" : "It closes as stopped";
  return due !== null && `${goesStale(bulletin) ? ending : "The deadline is"} ${relativeTime(due)}.`;
}

/** The facts above it name the attachments, so only one whose text was asked for is drawn. */
const renderQuestion = (bulletin: FullBulletin, paint: Paint): string[] =>
  drawQuestion(bulletin, {
    text: (text, heading) => [...(heading ? [`  ${oneLine(heading)}:`] : []), quoted(text, paint)],
    options: (options) => options.map((option) => `  Option: ${oneLine(option)}`),
    evidence: (lead, exhibits) => [
      "",
      paint("dim", lead),
      ...exhibits.flatMap(({ heading, text, remark }) => [
        "",
        paint("bold", oneLine(heading)),
        ...(text === null ? [] : [quoted(text, paint)]),
        ...(remark ? [`  ${oneLine(remark)}`] : []),
      ]),
    ],
    attachments: (attachments) =>
      attachments.flatMap((each) =>
        each.text === undefined ? [] : ["", paint("bold", nameAttachment(each)), quoted(each.text, paint)],
      ),
  }).flat();

/** Newest first. The latest text is the question itself, so only the reason for it is shown. */
function renderRevisions(bulletin: FullBulletin, paint: Paint): string[] {
  if (bulletin.revision === 1) return [];
  const latest = findTextRevision(bulletin);
  return bulletin.record.revisions.toReversed().map((each) => {
    const { revision, by, at, note } = each;
    if (isRestated(bulletin, revision))
      return `  ${revision}, the same text, put again by ${oneLine(by)} ${relativeTime(at)}`;
    const text = [each.topic, ...writePlainly(each)].join("\n");
    return [
      `  ${revision}, by ${oneLine(by)} ${relativeTime(at)}${revision === latest ? ", as above" : ""}`,
      revision < latest && quoted(text, paint),
      note !== null && `  Why it changed:\n${quoted(note, paint)}`,
    ]
      .filter(Boolean)
      .join("\n");
  });
}

/** The outcome first, then the question and every other answer. Only an operator has `unreadable`. `ways` replace the usual commands. */
export function renderBulletin(
  bulletin: FullBulletin,
  paint: Paint,
  unreadable: Quote[] = [],
  ways?: string[],
): string {
  const { id, topic, createdAt, subscribers } = bulletin;
  const { headline, tone, explanation, remarks, facts, outcome, entries, nextSteps } = giveAccount(bulletin);
  const render = ({ title, quotes }: (typeof outcome)[number]) =>
    section(
      title,
      quotes.map((quote) => renderQuote(quote, paint)),
      paint,
    );
  const steps = hasOutcome(bulletin) ? nextSteps : [];
  return paragraphs(
    [
      paint("bold", paint(TONE_STYLES[tone], oneLine(headline))),
      ...[sentences(explanation, describeDue(bulletin)), ...remarks].map(oneLine),
    ].join("\n"),
    ...outcome.map(render),
    section(
      "Record",
      listRecordFacts(bulletin).map(({ label, text }) => `  ${label}: ${oneLine(text)}`),
      paint,
    ),
    [
      paint("bold", oneLine(topic)),
      paint(
        "dim",
        oneLine(`${joinFacts(facts)} · posted ${relativeTime(createdAt)} · to ${subscribers.join(", ")}`),
      ),
      ...renderQuestion(bulletin, paint),
    ].join("\n"),
    section("Revisions", renderRevisions(bulletin, paint), paint),
    ...entries.map(render),
    render({ title: "Output that could not be read", quotes: unreadable }),
    section(
      "To settle it",
      (ways ?? steps.map((step) => `bulletin ${formatCommand(shellWord(id), step, shellWord)}`)).map(
        (way) => `  ${oneLine(way)}`,
      ),
      paint,
    ),
  );
}
