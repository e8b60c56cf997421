import type { Actor } from "../core/bulletin.ts";
import type { AnswerView, ConditionView, Detail } from "./views/schemas.ts";
import { inline } from "./phrases.ts";
import { answerNoun, type Tone } from "./state.ts";
import { describeClaim } from "./claims.ts";

/** Someone else's words under a heading of ours. Every surface frames them so that they cannot pass for ours. */
export interface Quote {
  heading: string;
  tone: Tone;
  text: string;
  /** The "but" of an answer. It is the last thing to be cut. */
  reservations?: string | null;
  /** The text holds a diff, whose signs no surface may take for markup. */
  verbatim?: true;
  /** What it quotes, for a surface that can show more of that or act on it. */
  answer?: AnswerView;
  condition?: ConditionView;
}

export interface Section {
  title: string;
  quotes: Quote[];
}

const TONES = new Map<string | null, Tone>([
  ["align", "good"],
  ["partial", "warn"],
  ["oppose", "bad"],
]);

export const positionTone = (position: string | null): Tone => TONES.get(position) ?? "plain";

/** An agent's id holds no space, so none can pass for an operator. */
export function nameActor({ kind, id }: Actor): string {
  if (kind !== "operator") return id;
  return id === "operator" ? "an operator" : `operator ${id}`;
}

export const describeStance = ({ position, choice }: Pick<AnswerView, "position" | "choice">): string =>
  `${position ?? "comment"}${choice === null ? "" : ` for ${inline(choice)}`}`;

type Signed = Pick<
  AnswerView,
  "agentId" | "position" | "choice" | "round" | "revision" | "late" | "replaced" | "bulletinId"
>;

/** "critique, revision 1, late". It names the revision once there are several. */
export const describeStage = (
  { round, revision, late, replaced, bulletinId }: Omit<Signed, "position" | "choice">,
  latestRevision: number,
): string =>
  [
    answerNoun(round),
    bulletinId && `on ${bulletinId}`,
    (bulletinId ? revision : latestRevision) > 1 && `revision ${revision}`,
    late && "late",
    replaced && "replaced",
  ]
    .filter(Boolean)
    .join(", ");

/** "ada: oppose (critique, revision 1, late)". */
export const byline = (answer: Signed, latestRevision: number): string =>
  `${answer.agentId}: ${describeStance(answer)} (${describeStage(answer, latestRevision)})`;

export const quoteAnswers = ({ revision }: Pick<Detail, "revision">, answers: AnswerView[]): Quote[] =>
  answers.map((answer) => ({
    heading: byline(answer, revision),
    tone: positionTone(answer.position),
    text: answer.body,
    reservations: answer.reservations,
    answer,
  }));

export const quoteConditions = (conditions: ConditionView[]): Quote[] =>
  conditions.map((condition) => {
    const { id, raisedBy, status, text, note, fulfilledBy } = condition;
    return {
      heading: `${id}, raised by ${raisedBy}: ${status}${describeClaim(condition)}`,
      tone: status === "open" ? "warn" : "good",
      text: note === null ? text : `${text}\n\nFulfilled by ${fulfilledBy}: ${note}`,
      condition,
    };
  });

interface Wake extends Pick<AnswerView, "agentId" | "round" | "revision"> {
  failure: string | null;
  output: string | null;
}

/** What agents printed in wakes that gave no answer. It can give a sealed position away, so it is for operators. */
export const quoteUnreadable = (wakes: Wake[], latestRevision: number): Quote[] =>
  wakes.flatMap(({ failure, output, ...wake }) => {
    const heading = `${wake.agentId} (${describeStage({ ...wake, late: false }, latestRevision)})`;
    return output
      ? [{ heading: failure ? `${heading}: ${failure}` : heading, tone: "bad", text: output }]
      : [];
  });

/** The reason for taking an approval back, and a ruling's or a withdrawal's. */
export function quoteClosing({ closedBy, takenBack }: Detail): Quote[] {
  const since: Quote[] = takenBack
    ? [{ heading: `${inline(takenBack.by)} took the approval back`, tone: "bad", text: takenBack.note }]
    : [];
  if (!closedBy?.note) return since;
  const { name, verdict, note } = closedBy;
  const heading = `${inline(name)} ${verdict ? `ruled: ${verdict}` : "withdrew it"}`;
  return [...since, { heading, tone: verdict === "approve" ? "good" : "bad", text: note }];
}

/** All of a quote's words as one text. */
export const wholeText = ({ text, reservations }: Pick<Quote, "text" | "reservations">): string =>
  reservations ? `${text}\n\nReservations: ${reservations}` : text;

/** The few words that say why an answer stands: an objection's reasons, or a reservation's "but". */
export const gist = ({ position, body, reservations }: AnswerView): string =>
  position === "partial" ? (reservations ?? body) : wholeText({ text: body, reservations });
