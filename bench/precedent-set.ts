import type { Board } from "../src/board/board.ts";
import { findPrecedents } from "../src/search/precedent.ts";
import { stepsOn } from "../src/search/steps.ts";
import { loadBulletins } from "../src/store/load-bulletins.ts";
// Written and labelled by a model. Tune on the "tuning" part only.
import questions from "./fixtures/precedent.json" with { type: "json" };
import { act } from "./patterns.ts";
import { paragraph, seeded, topic } from "./text.ts";

interface Score {
  /** Precedents given that were the labelled one. */
  right: number;
  given: number;
  due: number;
}

/** Posts every earlier question to an empty board, buries them under `later` others, and asks each new question. */
export async function scorePrecedents(board: Board, later: number): Promise<Record<string, Score>> {
  const post = (text: object) =>
    act(board, "operator", "post", { ...text, subscribers: ["ada"], protocol: "fyi" });
  for (const { earlier } of questions) if (earlier) await post(earlier);
  const random = seeded(4);
  for (let n = 0; n < later; n += 1) await post({ topic: topic(random), body: paragraph(random, 5) });

  const step = stepsOn(board.store);
  const scores: Record<string, Score> = {};
  for (const { part, earlier, question } of questions) {
    const seqs = await findPrecedents(step, question, {
      reader: { kind: "operator", id: "operator" },
      boards: null,
    });
    const found = await step((tx) => loadBulletins(tx, seqs));
    const score = (scores[part] ??= { right: 0, given: 0, due: 0 });
    score.right += found.filter(({ bulletin }) => bulletin.topic === earlier?.topic).length;
    score.given += found.length;
    score.due += earlier ? 1 : 0;
  }
  return scores;
}
