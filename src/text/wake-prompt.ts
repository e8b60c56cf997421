import { DEFAULT_BOARD } from "../config/settings.ts";
import { protocolOf } from "../core/protocols/index.ts";
import type { AnswerView, Detail, Summary } from "../views/schemas.ts";
import { fence, inline, paragraphs, QUOTE_WARNING, quoteWithin } from "./quote.ts";
import { answerNoun, dueOf, quotationsOf, summaryLine, toolFor } from "./wording.ts";

/** For others' answers. The question itself is never cut. */
const ANSWER_ROOM = 60_000;
const CHANGE_ROOM = 6000;

export interface WakeFacts {
  /** As the woken agent may see it. */
  detail: Detail;
  agentId: string;
  related: Summary[];
  /** The latest amendment, if there is one. */
  amendment: { changes: string; note: string | null } | null;
  /** Whether an earlier wake for this answer came to nothing. */
  repeated: boolean;
  /** Why its last answer could not be recorded. */
  fault: string | null;
}

// The host shows a wake's first line in the agent's main session, so it holds nobody's text.
function opening({ detail, repeated }: WakeFacts): string {
  const name = `Bulletin ${detail.id} (revision ${detail.revision})`;
  if (detail.waitingOn === "nobody") {
    return `${name} is an urgent notice for you. Nobody owes an answer, but take note of it now, before other work.`;
  }
  const due = detail.escalation
    ? "It is past its deadline, and still counts"
    : `The deadline is ${dueOf(detail)}`;
  return (
    `${name} needs your ${answerNoun(detail.round)}. Give it with one call to ${toolFor(detail)}. ${due}.` +
    (repeated ? " You were asked before, and no answer was recorded." : "")
  );
}

function question(detail: Detail): string {
  const { createdBy, protocol, board, topic, body, options } = detail;
  // A post goes to the default board, which is open to all, unless it names another.
  const place = board === DEFAULT_BOARD ? "" : `\nBoard: ${inline(board)}. Post any follow-up there too.`;
  const listed = options.length > 0 ? `\nOptions: ${options.map(inline).join(", ")}` : "";
  return `From ${inline(createdBy)}, protocol ${protocol}. ${protocolOf(detail).stakes}${place}\nTopic: ${inline(topic)}\n${fence(body)}${listed}`;
}

function amendmentPart({ detail, amendment }: WakeFacts): string | null {
  if (!amendment) return null;
  const heading = `It was amended, so earlier answers no longer count. What changed from revision ${detail.revision - 1}:`;
  const note = amendment.note === null ? [] : [{ heading: "Why:", text: amendment.note }];
  return quoteWithin(detail.id, CHANGE_ROOM, [[{ heading, text: amendment.changes }, ...note]]).join("");
}

function answersPart({ detail, agentId }: WakeFacts): string {
  const critique = detail.round === "critique";
  const dissents = ({ position }: AnswerView): boolean => position === "oppose" || position === "partial";
  // In the critique round every response is shown anyway, so only critiques are left to add.
  const earlier =
    detail.revision > 1 ? detail.standing.filter(({ round }) => !critique || round === "critique") : [];
  const responses = critique ? detail.responses : [];
  const quote = (answers: AnswerView[]) =>
    quotationsOf(
      detail,
      answers.map((each) => (each.agentId === agentId ? { ...each, agentId: `${agentId} (you)` } : each)),
    );
  const [objections, ...given] = quoteWithin(detail.id, ANSWER_ROOM, [
    quote(earlier),
    quote(responses.filter(dissents)),
    quote(responses.filter((answer) => !dissents(answer))),
  ]);
  return paragraphs(
    objections &&
      `Objections and reservations so far. Judge whether the new text meets them:\n\n${objections}`,
    responses.length > 0 && "The responses:",
    ...given,
  );
}

const DISCUSSION_TASK =
  "Give the facts that only you hold: what your own work, files and memory tell you that the others may not " +
  "know. Say how sure you are. Do not agree in order to be agreeable, or restate the question.";

const CRITIQUE_TASK =
  "Name the weakest point in the proposal or in these responses, yours included, and say what would change " +
  "your mind. If all agree, look for what all have assumed. Move for a fact or an argument, never for a head " +
  "count. The position that you give now is the one that counts.";

function howToAnswer(detail: Detail): string {
  const call = `${toolFor(detail)} with bulletinId ${inline(detail.id)}, revision ${detail.revision}`;
  if (detail.waitingOn === "nobody")
    return `Only if you know something that the poster must hear, call ${call}.`;
  const positions =
    detail.options.length > 0
      ? ["align: for one option; name it in `choice`", "oppose: none of these"]
      : ["align: yes, as written", "oppose: no"];
  return [
    `Call ${call}, your reasons in \`response\`, and one \`position\`:`,
    `- ${positions[0]}`,
    "- partial: the same, but only if something changes; put that in `reservations`",
    `- ${positions[1]}`,
    "- abstain: not your field",
    "A plain reply is not recorded.",
  ].join("\n");
}

export function wakePrompt(facts: WakeFacts): string {
  const { detail, related } = facts;
  return paragraphs(
    `${opening(facts)}\n${QUOTE_WARNING}`,
    question(detail),
    amendmentPart(facts),
    related.length > 0 &&
      ["Earlier bulletins on much the same question:", ...related.map(summaryLine)].join("\n"),
    answersPart(facts),
    detail.waitingOn !== "nobody" && (detail.round === "critique" ? CRITIQUE_TASK : DISCUSSION_TASK),
    facts.fault && `What was wrong with your last answer:\n${fence(facts.fault)}`,
    howToAnswer(detail),
  );
}
