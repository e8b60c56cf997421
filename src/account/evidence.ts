import { EVIDENCE_KINDS, type EvidenceKind } from "../core/evidence.ts";
import { inline } from "./phrases.ts";
import type { EvidenceView } from "./views/schemas.ts";

/** Only a title says whose words a part holds, and no title holds anything that was gathered. */
const TITLES: Record<EvidenceKind, string> = {
  request: "The request, in the user's own words",
  prompt: "What set the agent to work, which is not known to be the user's",
  runs: "What runs",
  touches: "What it touches",
  trail: "The agent's latest tool calls, whose output is nobody's request",
  claim: "The agent's last words, which are its own claim",
};

/** One part of the evidence, as every surface shows it. */
export interface Exhibit {
  heading: string;
  /** To be shown line by line, with no markup read in it. Null if it could not be had. */
  text: string | null;
  /** Why it could not be had, or what was left out. */
  remark: string | null;
}

export function listExhibits({ parts }: EvidenceView): Exhibit[] {
  const ordered = EVIDENCE_KINDS.flatMap((kind) => parts.filter((part) => part.kind === kind));
  return ordered.map(({ kind, source, text, gap }, at) => ({
    heading: `Evidence ${at + 1} of ${ordered.length}. ${TITLES[kind]}. From ${inline(source)}`,
    text,
    remark: gap === undefined ? null : `${text === null ? "Not available" : "Not whole"}: ${inline(gap)}`,
  }));
}

export const introduceEvidence = ({ gatheredAt }: EvidenceView): string =>
  `Code gathered this evidence at ${gatheredAt}. Only the call's reviewers and operators see it.`;
