import type { Actor } from "../core/bulletin.ts";
import { loadFigures, loadVersions } from "../store/figures.ts";
import { type CountedWake, loadCounted, loadCountedWakes } from "../store/load-statistics.ts";
import { isTime } from "../store/shapes.ts";
import type { Tx } from "../store/store.ts";
import type { FiguresTable } from "../store/tables.ts";
import { isUsageHidden } from "../views/bill.ts";
import { type Figures, isSettled, measureBulletin, parseFigures } from "./figures.ts";

export interface Page {
  bulletins: Figures[];
  wakes: CountedWake[];
  /** The keys of the bulletins whose usage the reader may not see. */
  hidden: Set<number>;
  damaged: string[];
  /** Figures that were worked out now, and would serve the next reader. */
  toKeep: FiguresTable[];
}

/** Takes the figures that were kept, and works out the rest. */
export async function readFigures(tx: Tx, seqs: number[], reader: Actor): Promise<Page> {
  const wakes = await loadCountedWakes(tx, seqs);
  const badlyTimed = new Set(wakes.filter(({ startedAtMs }) => !isTime(startedAtMs)).map(({ seq }) => seq));
  const page: Omit<Page, "bulletins" | "wakes"> = { hidden: new Set(), damaged: [], toKeep: [] };
  const bySeq = new Map<number, Figures>();
  for (const { bulletin_seq: seq, json } of await loadFigures(tx, seqs)) {
    const figures = parseFigures(json);
    if (figures && !badlyTimed.has(seq)) bySeq.set(seq, figures);
  }

  const rest = seqs.filter((seq) => !bySeq.has(seq));
  if (rest.length > 0) {
    const { counted, damaged } = await loadCounted(tx, rest);
    const versions = await loadVersions(tx, rest);
    page.damaged = damaged;
    for (const each of counted) {
      const { seq, bulletin } = each;
      if (badlyTimed.has(seq)) {
        damaged.push(bulletin.id);
        continue;
      }
      const figures = measureBulletin(each, reader);
      bySeq.set(seq, figures);
      if (isUsageHidden(bulletin, reader)) page.hidden.add(seq);
      if (isSettled(bulletin))
        page.toKeep.push({
          bulletin_seq: seq,
          version: versions.get(seq) ?? 0,
          json: JSON.stringify(figures),
        });
    }
  }
  return { ...page, bulletins: [...bySeq.values()], wakes: wakes.filter(({ seq }) => bySeq.has(seq)) };
}
