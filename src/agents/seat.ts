import type { Board } from "../board/board.ts";
import type { OutsideAgent } from "../config/outside-agents.ts";
import { findLack } from "../config/seat-needs.ts";
import type { Seat } from "../config/seats.ts";
import type { Env } from "../config/settings.ts";
import { messageOf } from "../common/errors.ts";
import { type Wake, WakeFailure, type Waker } from "../delivery/waker.ts";
import { appendNotices } from "../account/agenda.ts";
import { agentsOfKind, requireAgent } from "./agents.ts";
import { createNoticeCarrier } from "./carry-notices.ts";
import { consult } from "./consult.ts";
import { makeAnswerSchema } from "./consultation.ts";
import { readReply, recordAnswer, unreadable } from "./replies/record-answer.ts";

/** A model costs this process one request. An assistant is a large program. */
const CONCURRENCY = { model: 32, assistant: 8 };
/** Workers ask whom they can reach several times a second, and a search of the PATH is too slow for that. */
const REACH_KEPT_MS = 5000;

function explainAnswer({ tool, bulletin }: Wake): string {
  const keys = makeAnswerSchema(bulletin.options.length > 0).required.map((key) => `"${key}"`);
  const lead =
    bulletin.waitingOn === "nobody" ? "If you do have something to say, give it" : "Give your answer";
  return (
    `In this run you have no ${tool} tool, and your final reply is recorded in its place. ${lead} as one JSON ` +
    `object and nothing else, with the keys ${keys.join(", ")}. Each is text, and empty if it does not apply.`
  );
}

/** Wakes those models, or those assistants, for which this process has the key or the program. */
export function seatWaker(board: Board, env: Env, kind: Seat["kind"]): Waker {
  const withNotices = createNoticeCarrier(board);
  const reaches = new WeakMap<OutsideAgent, { reached: boolean; checkedAtMs: number }>();

  function canReach(seat: OutsideAgent): boolean {
    const known = reaches.get(seat);
    if (known && performance.now() - known.checkedAtMs < REACH_KEPT_MS) return known.reached;
    const reached = findLack(seat, env) === null;
    reaches.set(seat, { reached, checkedAtMs: performance.now() });
    return reached;
  }

  return {
    name: kind,
    concurrency: CONCURRENCY[kind],
    usesFolder: kind === "assistant",
    agents: () => agentsOfKind(board, kind, canReach),
    wake: (wake, signal, charge) =>
      withNotices(wake.agentId, async (notices, arrived) => {
        const { agentId, bulletin, cwd, timeLeftMs } = wake;
        const isOwed = bulletin.waitingOn !== "nobody";
        const seat = requireAgent(board, agentId, kind);
        const prompt = `${appendNotices(wake.prompt, notices)}\n\n${explainAnswer(wake)}\n`;
        const schema = isOwed ? makeAnswerSchema(bulletin.options.length > 0, !bulletin.heldCall) : null;
        const question = { agentId, prompt, schema, cwd, timeLeftMs, signal };
        const { text, failure, secrets, report } = await consult(board.settings(), seat, env, question);
        const output = { text, errors: "", cut: false, failure: null, secrets };
        try {
          if (failure) throw unreadable(board, failure.reason, output);
          arrived();
          await charge?.(report);
          const reading = readReply(wake, notices, output);
          if (reading.answer) await recordAnswer(board, wake, reading.answer, output, secrets);
          else if (isOwed || reading.attempted) throw unreadable(board, reading.fault, output);
          return report;
        } catch (error) {
          const kept = error instanceof WakeFailure ? error.facts.output : undefined;
          const { retry, waitMs } = failure ?? {};
          throw new WakeFailure(messageOf(error), { ...report, output: kept, retry, waitMs });
        }
      }),
    // A seat remembers nothing, so telling it an outcome would be a call paid for nothing.
    tell: () => Promise.resolve(),
  };
}
