import type { Board } from "../src/board/board.ts";
import { call, type OperationName, type ResultFor } from "../src/board/call.ts";
import type { Failure } from "../src/board/operation.ts";
import { pick, type Random } from "./text.ts";

export const AGENTS = ["ada", "bo", "cy", "db", "ops", "qa", "sec", "web"];
export const POSTER = "lead";

/** Runs an operation as an agent, or as "operator". A refusal would make any figure meaningless, so it throws. */
export async function act<Name extends OperationName>(board: Board, who: string, name: Name, args: object) {
  const result = await call(board, name, args, {
    actor: { kind: who === "operator" ? who : "agent", id: who },
  });
  if (result.status === "error") throw new Error(`${name} failed: ${result.message}`);
  return result as Exclude<ResultFor<Name>, Failure>;
}

const PROTOCOL_MIX = ["advisory", "advisory", "consensus", "majority"];
const POSITION_MIX = ["align", "align", "align", "align", "align", "partial", "oppose"];

/** Takes one bulletin through the real rules to its close or, if `leftOpen`, to its first answer. */
export async function deliberate(
  board: Board,
  random: Random,
  tick: () => void,
  leftOpen: boolean,
): Promise<void> {
  const first = Math.floor(random() * AGENTS.length);
  const subscribers = [...AGENTS, ...AGENTS].slice(first, first + 2 + Math.floor(random() * 3));
  const post = {
    topic: `Question ${random()}`,
    body: "…",
    subscribers,
    protocol: pick(random, PROTOCOL_MIX),
  };
  const { bulletinId } = await act(board, POSTER, "post", post);
  for (;;) {
    tick();
    const [bulletin] = (await act(board, "operator", "list", { bulletinId })).bulletins;
    if (!bulletin || bulletin.status === "closed" || (leftOpen && bulletin.responseCount > 0)) return;
    const [next] = bulletin.pending;
    if (next === undefined) {
      await act(board, "operator", "rule", {
        bulletinId,
        verdict: "approve",
        reason: "The risk is acceptable.",
      });
    } else {
      const position = pick(random, POSITION_MIX);
      const answer = {
        bulletinId,
        position,
        response: "…",
        reservations: position === "partial" ? "…" : null,
      };
      await act(board, next, bulletin.round === "critique" ? "critique" : "respond", answer);
    }
  }
}
