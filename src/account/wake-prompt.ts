import { DEFAULT_BOARD } from "../config/settings.ts";
import type { HouseRule } from "../store/house-rules.ts";
import { protocolOf } from "../core/protocols/index.ts";
import { fence, fenceQuestion, fenceSections, fenceText, QUOTE_WARNING } from "./fence.ts";
import { describeJudgement } from "./held-call.ts";
import { inline, paragraphs } from "./phrases.ts";
import { presentHouseRules } from "./house-rules.ts";
import { quoteAnswers, quoteClosing } from "./quotes.ts";
import { describeReviewersTask, findTextRevision, isContested, quoteNotes } from "./review.ts";
import { answerNoun, answerTool, joinFacts, listFacts, summaryLine, waitEndsAt } from "./state.ts";
import type { AnswerView, AttachmentView, Detail, EvidenceView } from "./views/schemas.ts";

/** For others' answers. The question itself is never cut. */
const ANSWER_ROOM = 60_000;
const CHANGE_ROOM = 6000;
const SINCE_READ_ROOM = 20_000;
const PRECEDENT_ROOM = 1500;

/** What the woken agent can consult: the board's tools and its own memory, a repository's files, or only the prompt. */
export type Reach = "board" | "folder" | "prompt";

export interface WakeFacts {
  /** As the woken agent may see it. */
  detail: Detail;
  agentId: string;
  /** Left out, it is `board`. */
  reach?: Reach;
  attachments?: AttachmentView[];
  evidence?: EvidenceView | undefined;
  /** How the attachments differ from those that this agent last answered on. */
  sinceRead?: string;
  /** What the agent is there for. */
  about: string | null;
  /** Those of the bulletin's board. */
  houseRules?: HouseRule[];
  /** Earlier bulletins on much the same question, as this agent may see them. */
  related: Detail[];
  /** Other calls that were refused in a held call's folder or conversation. */
  refusedLately?: Detail[];
  /** Whether others' answers are shown under aliases. */
  aliased: boolean;
  /** The latest amendment, if there is one. */
  amendment: { changes: string; note: string | null } | null;
  /** Whether an earlier wake for this answer came to nothing. */
  repeated: boolean;
  /** Why its last answer could not be recorded. */
  fault: string | null;
}

const hasTools = ({ reach = "board" }: WakeFacts): boolean => reach === "board";

/** The id under which the agent can read what is cut, if it has a tool for that. */
const lookUpId = (facts: WakeFacts, { id } = facts.detail): string | null => (hasTools(facts) ? id : null);

// The host shows a wake's first line in the agent's main session, so it holds nobody's text.
function opening(facts: WakeFacts): string {
  const { detail, repeated } = facts;
  const name = `Bulletin ${detail.id} (revision ${detail.revision})`;
  if (detail.waitingOn === "nobody") {
    return `${name} is an urgent notice for you. Nobody owes an answer, but take note of it now, before other work.`;
  }
  const due = detail.escalation
    ? "It is past its deadline, and still counts"
    : `The deadline is ${waitEndsAt(detail)}`;
  return (
    `${name} needs your ${answerNoun(detail.round)}.${hasTools(facts) ? ` Give it with one call to ${answerTool(detail)}.` : ""} ${due}.` +
    (repeated ? " You were asked before, and no answer was recorded." : "")
  );
}

function questionPart(wake: WakeFacts): string {
  const { detail, attachments = [], evidence } = wake;
  const { board, topic } = detail;
  // The attachments follow, each under its name.
  const facts = listFacts({ ...detail, attachments: [] }).map(({ label, text }) => ({
    label,
    text: inline(text),
  }));
  return [
    `${joinFacts(facts)}. ${protocolOf(detail).stakes}`,
    // A follow-up to a bulletin on an open board goes to the default board, unless it names another.
    ...(board === DEFAULT_BOARD || !hasTools(wake) ? [] : ["Post any follow-up on that board too."]),
    ...fenceQuestion({ ...detail, attachments, evidence }, `Topic: ${inline(topic)}`),
  ].join("\n");
}

function amendmentPart(facts: WakeFacts): string | null {
  const { detail, amendment, sinceRead } = facts;
  // A contest changes no text, and its critics have answered the amended one.
  if (!amendment || isContested(detail)) return null;
  if (detail.heldCall) return `The call is put again, with fresh evidence. ${amendment.note ?? ""}`;
  const heading = `It was amended, so earlier answers no longer count. What changed from revision ${detail.revision - 1}:`;
  return paragraphs(
    fenceText(lookUpId(facts), CHANGE_ROOM, heading, amendment.changes),
    sinceRead &&
      fenceText(
        null,
        SINCE_READ_ROOM,
        "What differs in the attachments since you last read them. The first mark on a line is this comparison's:",
        sinceRead,
      ),
    amendment.note !== null && fenceText(lookUpId(facts), CHANGE_ROOM, "Why:", amendment.note),
  );
}

const REFUSED_LATELY =
  "Refused lately in this folder or conversation. If this call is another way to the same end, the same reasons apply:";

/** With the reasons against each, so that rewording a question does not shed them. */
function precedentPart(facts: WakeFacts, heading: string, related: Detail[] = []): string | false {
  const { detail, aliased, agentId } = facts;
  const isCarriedFrom = ({ id }: Detail): boolean =>
    detail.standing.some(({ bulletinId }) => bulletinId === id);
  const precedents = related.map((earlier) => {
    // An objector often repeats its words, so its name here would give its alias away.
    const standing = (isCarriedFrom(earlier) ? [] : earlier.standing).map((answer) =>
      aliased && answer.agentId !== agentId ? { ...answer, agentId: "A subscriber" } : answer,
    );
    const against = {
      title: "",
      quotes: [...quoteClosing(earlier), ...quoteAnswers(earlier, standing)],
    };
    return [summaryLine(earlier), fenceSections(lookUpId(facts, earlier), PRECEDENT_ROOM, [against])]
      .filter(Boolean)
      .join("\n");
  });
  return related.length > 0 && [heading, ...precedents].join("\n");
}

/** The latest note first, since it is what this round answers. */
function notesPart(facts: WakeFacts): string | false {
  const { detail } = facts;
  const notes = detail.notes.filter(({ revision }) => revision >= findTextRevision(detail)).toReversed();
  const title = "The text is unchanged, and this is put to you";
  return (
    detail.round === "critique" &&
    fenceSections(lookUpId(facts), ANSWER_ROOM, [{ title, quotes: quoteNotes({ ...detail, notes }) }])
  );
}

function answersPart(facts: WakeFacts): string {
  const { detail, agentId } = facts;
  const critique = detail.round === "critique";
  const contested = isContested(detail);
  const dissents = ({ position, reservations }: AnswerView): boolean =>
    position === "oppose" || position === "partial" || Boolean(reservations);
  // A review has a discussion for each text, and only the latest is being contested.
  const isShown = ({ round, revision }: AnswerView): boolean =>
    critique && round === "discussion" && (!contested || revision >= findTextRevision(detail));
  const own = detail.standing.filter(({ bulletinId }) => !bulletinId);
  const earlier = detail.revision > 1 ? own.filter((answer) => !isShown(answer)) : [];
  const responses = detail.responses.filter(isShown);
  const section = (title: string, answers: AnswerView[]) => ({
    title,
    quotes: quoteAnswers(
      detail,
      answers.map((each) => (each.agentId === agentId ? { ...each, agentId: `${agentId} (you)` } : each)),
    ),
  });
  return fenceSections(lookUpId(facts), ANSWER_ROOM, [
    section(
      "This was asked before. Each of these stands until its author takes another position, which abstaining is not",
      detail.standing.filter(({ bulletinId }) => bulletinId),
    ),
    section(
      `Objections and reservations so far${contested || detail.heldCall ? "" : ". Judge whether the new text meets them"}`,
      earlier,
    ),
    section("The responses", responses.filter(dissents)),
    section(
      responses.some(dissents) ? "" : "The responses",
      responses.filter((answer) => !dissents(answer)),
    ),
  ]);
}

const EVIDENCE: Record<Reach, string> = {
  board:
    "Give the facts that only you hold: what your own work, files and memory tell you that the others may not know.",
  folder: "Judge from what is above, and read the files of the repository where that leaves a doubt.",
  prompt: "Judge from what is above, which is all that you can see.",
};

const DISCUSSION_TASK =
  "Say how sure you are. Do not agree in order to be agreeable, or restate the question.";

const CRITIQUE_TASK =
  "Name the weakest point in the proposal or in these responses, yours included, and say what would change " +
  "your mind. If all agree, look for what all have assumed. Move for a fact or an argument, never for a head " +
  "count. The position that you give now is the one that counts.";

const CLAIM_TASK =
  "You raised this condition. Judge whether it is met now, and check what you can. A promise to meet it later does not meet it.";

function describeTask({ detail, agentId, reach = "board" }: WakeFacts): string {
  if (detail.claim) return CLAIM_TASK;
  if (detail.heldCall) return describeJudgement(detail, agentId, EVIDENCE[reach]);
  const discussionTask = `${EVIDENCE[reach]} ${DISCUSSION_TASK}`;
  return (
    describeReviewersTask(detail, agentId, discussionTask) ??
    (detail.round === "critique" ? CRITIQUE_TASK : discussionTask)
  );
}

function howToAnswer(facts: WakeFacts): string {
  const { detail } = facts;
  const call = `${answerTool(detail)} with bulletinId ${inline(detail.id)}, revision ${detail.revision}`;
  if (detail.waitingOn === "nobody")
    return `Only if you know something that the poster must hear, ${hasTools(facts) ? `call ${call}` : "say so"}.`;
  const positions =
    detail.options.length > 0
      ? ["align: for one option; name it in `choice`", "oppose: none of these"]
      : ["align: yes, as written", "oppose: no"];
  return [
    `${hasTools(facts) ? `Call ${call},` : "Give"} your reasons in \`response\`, and one \`position\`:`,
    `- ${positions[0]}`,
    "- partial: the same, but only if something changes; put that in `reservations`",
    `- ${positions[1]}`,
    ...(protocolOf(detail).needsEveryVote ? [] : ["- abstain: not your field"]),
    ...(hasTools(facts) ? ["A plain reply is not recorded."] : []),
  ].join("\n");
}

export function wakePrompt(facts: WakeFacts): string {
  const { detail } = facts;
  return paragraphs(
    `${opening(facts)}\n${QUOTE_WARNING}`,
    facts.about !== null &&
      `You are ${facts.agentId}, and this is what you are there for: ${inline(facts.about)}`,
    presentHouseRules(facts.houseRules ?? []),
    notesPart(facts),
    questionPart(facts),
    amendmentPart(facts),
    precedentPart(facts, "Earlier bulletins on much the same question:", facts.related),
    precedentPart(facts, REFUSED_LATELY, facts.refusedLately),
    answersPart(facts),
    detail.waitingOn !== "nobody" && describeTask(facts),
    facts.fault && `What was wrong with your last answer:\n${fence(facts.fault)}`,
    howToAnswer(facts),
  );
}
