import { appendNotices } from "../account/agenda.ts";
import { fence } from "../account/fence.ts";
import type { Board } from "../board/board.ts";
import { messageOf } from "../common/errors.ts";
import type { Seat } from "../config/outside-agents.ts";
import type { Env } from "../config/settings.ts";
import { protocolOf } from "../core/protocols/index.ts";
import { type Wake, WakeFailure, type WakeReport } from "../delivery/waker.ts";
import type { Visit } from "./carry-notices.ts";
import { consult } from "./consult.ts";
import { makeAnswerSchema } from "./consultation.ts";
import { readReply, recordAnswer, explainUnreadable } from "./replies/record.ts";

export function explainAnswer({ bulletin }: Pick<Wake, "bulletin">): string {
  const keys = makeAnswerSchema(bulletin.options.length > 0).required.map((key) => `"${key}"`);
  const lead =
    bulletin.waitingOn === "nobody" ? "If you do have something to say, give it" : "Give your answer";
  return (
    `Your final reply is recorded. ${lead} as one JSON object and nothing else, with the keys ${keys.join(", ")}. ` +
    "Each is text, and empty if it does not apply."
  );
}

/** A seat remembers nothing. This is kept out of `wake.prompt`, whose JSON is never taken for an answer. */
const recallReply = ({ uncounted }: Wake): string =>
  uncounted
    ? `Your last reply was not counted. If it holds an objection that still stands, give that again:\n${fence(uncounted)}\n\n`
    : "";

/** Consults a seat, and records its answer. */
export async function wakeSeat(
  board: Board,
  env: Env,
  seat: Seat,
  wake: Wake,
  visit: Visit,
): Promise<WakeReport> {
  const { notices, arrived, signal, charge } = visit;
  const { agentId, bulletin, cwd, timeLeftMs } = wake;
  const isOwed = bulletin.waitingOn !== "nobody";
  const prompt = `${appendNotices(wake.prompt, notices, false)}\n\n${recallReply(wake)}${explainAnswer(wake)}\n`;
  const schema = isOwed
    ? makeAnswerSchema(bulletin.options.length > 0, !protocolOf(bulletin).needsEveryVote)
    : null;
  const question = { agentId, prompt, schema, cwd, timeLeftMs, signal };
  const { text, failure, secrets, report } = await consult(board.settings(), seat, env, question);
  const output = { text, errors: "", cut: false, failure: failure?.reason ?? null, secrets, keys: secrets };
  try {
    const reading = readReply(wake, notices, output);
    if (failure && !reading.answer) throw await explainUnreadable(board, failure.reason, output);
    arrived();
    // The wake's end records its cost too, so a fault here must not cost the seat its answer.
    await charge?.(report).catch(board.logUnexpected);
    if (reading.answer) await recordAnswer(board, wake, reading.answer, output, signal);
    else if (isOwed || reading.attempted) throw await explainUnreadable(board, reading.fault, output);
    return report;
  } catch (error) {
    const kept = error instanceof WakeFailure ? error.facts.output : undefined;
    const { retry, waitMs } = failure ?? {};
    throw new WakeFailure(messageOf(error), { ...report, output: kept, retry, waitMs });
  }
}
