import { maySeeEvidence, type Reader } from "../../core/visibility.ts";
import { loadEvidence } from "../../store/evidence.ts";
import type { Stored } from "../../store/load-bulletins.ts";
import type { Tx } from "../../store/store.ts";
import type { EvidenceView } from "./schemas.ts";
import { timeOf } from "./summary.ts";

/** A held call's evidence, if it has any and the reader may see it. No detail holds it, so only those who ask get it. */
export async function readEvidence(
  tx: Tx,
  { seq, bulletin }: Stored,
  reader: Reader,
): Promise<{ evidence?: EvidenceView }> {
  const found = maySeeEvidence(bulletin, reader) ? await loadEvidence(tx, seq) : null;
  if (!found) return {};
  const parts = found.parts.map(({ gap, ...part }) => ({ ...part, ...(gap !== undefined && { gap }) }));
  return { evidence: { gatheredAt: timeOf(found.atMs), parts } };
}
