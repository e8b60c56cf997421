import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { paragraphs } from "../../account/phrases.ts";
import type { Detail } from "../../account/views/schemas.ts";
import type { Board } from "../../board/board.ts";
import { call, reportFailure } from "../../board/call.ts";
import type { Result } from "../../board/operation.ts";
import { MAX_BODY, MAX_NOTE } from "../../board/operations/common-fields.ts";
import { maskingFor, maskSecrets } from "../../board/secrets.ts";
import type { ErrorCode } from "../../common/error-codes.ts";
import type { Output } from "../../config/agent-kinds/kind.ts";
import type { Position } from "../../core/bulletin.ts";
import { protocolOf } from "../../core/protocols/index.ts";
import { type Tell, type Wake, WakeFailure } from "../../delivery/waker.ts";
import { shorten } from "./output.ts";
import { readAct } from "./read-act.ts";
import { type Answer, readAnswer, type Reading } from "./read-answer.ts";

const OUTAGES: ErrorCode[] = [
  "disk_full",
  "disk_error",
  "database_busy",
  "database_unavailable",
  "database_unwritable",
  "commit_unknown",
];
const LONGEST_GAP_MS = 500;

const isOutage = (result: Result): boolean => result.status === "error" && OUTAGES.includes(result.code);

/** Repeats a call that is safe to repeat until the store takes it. Once `signal` aborts, it tries one last time. */
async function outlastOutage(save: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
  for (let gapMs = 20; ; gapMs = Math.min(2 * gapMs, LONGEST_GAP_MS)) {
    const result = await save();
    if (!isOutage(result) || signal.aborted) return result;
    await sleep(gapMs, null, { signal }).catch(() => undefined);
  }
}

const KEPT_LENGTH = 4000;

/** All of others' text that an agent was sent, or can look up. A prompt may cut it. */
function gatherShown(texts: string[], bulletin: Detail, notices: Detail[]): string {
  const answers = [...bulletin.responses, ...bulletin.critiques, ...bulletin.standing];
  return [
    ...texts,
    ...bulletin.notes.map(({ text }) => text),
    ...answers.flatMap(({ body, reservations }) => [body, reservations]),
    ...notices.flatMap((notice) => [
      notice.topic,
      notice.body,
      ...notice.options,
      notice.closedBy?.note,
      ...notice.amendments.map(({ note }) => note),
      ...notice.notes.map(({ text }) => text),
      ...notice.conditions.flatMap(({ text, note }) => [text, note]),
      ...[...notice.responses, ...notice.critiques].flatMap(({ body, reservations }) => [body, reservations]),
    ]),
  ].join("\n");
}

/** Reads the output of a wake that carried `notices`. */
export function readReply(
  { prompt, wordings = [], bulletin }: Wake,
  notices: Detail[],
  { text, failure }: Output,
): Reading {
  return readAnswer(text, {
    bulletinId: bulletin.id,
    shown: gatherShown([prompt, ...wordings], bulletin, notices),
    failed: failure !== null,
    positionOptional: bulletin.waitingOn === "nobody",
  });
}

/** What operators are shown of an agent's output. */
export async function keepOutput(
  board: Board,
  { cut, secrets, ...output }: Output,
): Promise<string | undefined> {
  // Masked before it is shortened, which could leave half of a secret.
  const { text, errors } = await maskSecrets(
    { text: output.text, errors: output.errors },
    maskingFor(board, null, secrets),
  );
  // Output that was cut may end in half a secret, which no mask would match.
  const printed = cut ? `${text.slice(0, KEPT_LENGTH / 2)} …` : shorten(text, KEPT_LENGTH);
  const kept = paragraphs(printed, errors && `Standard error:\n${shorten(errors, KEPT_LENGTH)}`);
  return kept.replaceAll("\0", "").toWellFormed() || undefined;
}

/** The error that ends a wake with no answer, and keeps for operators whatever the agent said. */
export const explainUnreadable = async (
  board: Board,
  fault: string,
  output: Output,
  refused?: Position,
): Promise<WakeFailure> =>
  new WakeFailure(fault, { ...output.advice, output: await keepOutput(board, output), refused });

async function submitAnswer(board: Board, wake: Wake, answer: Answer, output: Output): Promise<Result> {
  const { agentId, bulletinId, revision, round } = wake;
  const actor = { kind: "agent", id: agentId } as const;
  // Masked before it is cut, which could leave half of a secret.
  const masked = await maskSecrets(answer, maskingFor(board, actor, output.keys));
  const fit = (text: string, limit: number): string =>
    shorten(text, limit, "\n(Cut here, to fit the limit.)\n");
  return call(
    board,
    round === "critique" ? "critique" : "respond",
    {
      ...answer,
      response: fit(masked.response, MAX_BODY),
      reservations: fit(masked.reservations, MAX_NOTE),
      choice: wake.bulletin.options.length > 0 ? masked.choice : "",
      bulletinId,
      revision,
    },
    { actor, causeId: bulletinId },
  );
}

/**
 * Records `answer` as the woken agent's answer to the revision that it was shown. A second wake could give
 * another answer, so this one is kept through an outage of the store, and printed if `signal` aborts first.
 */
export async function recordAnswer(
  board: Board,
  wake: Wake,
  answer: Answer,
  output: Output,
  signal: AbortSignal,
): Promise<void> {
  const result = await outlastOutage(
    () => submitAnswer(board, wake, answer, output).catch((error: unknown) => reportFailure(board, error)),
    signal,
  );
  if (result.status === "ok") return;
  if (isOutage(result)) {
    // The board's key is out of reach too, and a log has no use for tags that match.
    const masking = { ...maskingFor(board, null, output.secrets), loadKey: async () => randomUUID() };
    const said = JSON.stringify(await maskSecrets(answer, masking));
    board.warn(
      `The answer of ${wake.agentId} to ${wake.bulletinId} could not be saved. ${result.message} It was: ${said}`,
    );
  }
  const no = answer.position === "oppose" || answer.position === "partial" ? answer.position : undefined;
  throw await explainUnreadable(board, `Its answer was refused: ${result.message}`, output, no);
}

/** The instructions give no example, since JSON that repeats the prompt is never taken. */
export function explainHowToAct(detail: Detail): string {
  const { fixedText } = protocolOf(detail).poster;
  const acts = fixedText ? "contest or withdraw" : "amend, contest, accept or withdraw";
  const more = fixedText
    ? "To move on, give nothing."
    : 'To amend, add "body" with the whole new text, and "topic" or "options" if they change.';
  return (
    "If you have no bulletin_update tool, act by giving one JSON object and nothing else. " +
    `Its key "action" is one of ${acts}, and its key "note" says why, in your own words. ${more}`
  );
}

/**
 * Does what a poster printed as its move, unless the bulletin has changed since it was shown.
 * Gives the fault in output that was never meant as an act, and throws that in any other.
 */
export async function recordAct(
  board: Board,
  told: Tell,
  notices: Detail[],
  output: Output,
): Promise<string | null> {
  const { agentId, bulletinId, bulletin, text, move } = told;
  if (output.failure !== null) throw await explainUnreadable(board, output.failure, output);
  const { revision } = bulletin;
  const shown = gatherShown([text, ...(move?.wordings ?? [])], bulletin, notices);
  const reading = readAct(output.text, { bulletinId, revision, shown });
  if (!reading.act) {
    if (reading.attempted) throw await explainUnreadable(board, reading.fault, output);
    return reading.fault;
  }
  const result = await call(
    board,
    "update",
    { ...reading.act, bulletinId, revision, version: move?.version },
    { actor: { kind: "agent", id: agentId }, secrets: output.secrets },
  );
  if (result.status === "error")
    throw await explainUnreadable(board, `Its act was refused: ${result.message}`, output);
  return null;
}
