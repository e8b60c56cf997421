/** In the order in which they are shown. */
export const EVIDENCE_KINDS = [
  /** The user's own words, and nothing else. */
  "request",
  /** What set the agent to work but is not known to be the user's, such as a scheduled job's prompt. */
  "prompt",
  /** A script, SQL file, package script, make target or environment file, or the names of other programs. */
  "runs",
  "touches",
  /** One of the agent's latest tool calls, with its output. */
  "trail",
  /** The agent's last words. */
  "claim",
] as const;
export type EvidenceKind = (typeof EVIDENCE_KINDS)[number];

/** One thing that code gathered for the reviewers of a held call. */
export interface EvidencePart {
  kind: EvidenceKind;
  /** Where it came from, in a few words, such as a file's path or "message 1 of 3". */
  source: string;
  /** Null if it cannot be had. */
  text: string | null;
  /** Why it cannot be had, or what was left out of `text`, as a sentence. Missing if it is whole. */
  gap?: string | undefined;
}

/** What the rules need of a held call's evidence: everything but its text. */
export interface Grounds {
  /** A digest of what the call runs and touches. Null if that could not be gathered. */
  covers: string | null;
  /** Changes when the user writes again. Null if nothing of theirs was read. */
  requestMark: string | null;
  /** Whether all that it runs was shown. */
  isWhole: boolean;
}

/** One gathering, with its secrets masked. */
export interface Evidence {
  parts: EvidencePart[];
  grounds: Grounds;
  /** The machine on which it was gathered. */
  host: string;
  /** The repository that an assistant seat on that machine may read. */
  folder: string | null;
  /** What the guards need to gather it again, as JSON. */
  source: string;
}
