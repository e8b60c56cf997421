import { latestChangeId } from "../store/history.ts";
import { loadBulletin } from "../store/load-bulletins.ts";
import type { Tx } from "../store/store.ts";
import { outcomeOf } from "../text/outcome.ts";
import { readDetail } from "../views/detail.ts";
import type { Context } from "./board.ts";
import type { FullBulletin } from "./results.ts";

export async function readFull(tx: Tx, seq: number, { caller }: Context): Promise<FullBulletin> {
  const detail = await readDetail(tx, await loadBulletin(tx, seq), caller.actor);
  return { ...detail, outcome: outcomeOf(detail), version: await latestChangeId(tx, seq) };
}
