import type { EvidencePart } from "../../core/evidence.ts";

// Gathering only reads. What it returns is masked afterwards, so a text is cut at white space, never inside a secret.

/** Where a conversation is kept. It is stored as JSON, so that a contest in another process can read it again. */
export interface TalkAddress {
  /** `openclaw`, or the assistant's name as the hook takes it. */
  host: string;
  /** The host's id for the conversation. */
  id: string | null;
  /** The transcript's file, if the host keeps one. */
  path: string | null;
  /** Whatever else this host's reader needs, such as an agent's id. */
  more?: Record<string, string> | undefined;
}

/** The request and the trail. */
export interface Heard {
  /** Oldest first. */
  parts: EvidencePart[];
  /** Changes when the user writes again, and at no other time. Null if nothing of theirs was found. */
  requestMark: string | null;
}

/** A conversation, as its host hands it over. Nothing is read until `read` is called, which only a held call does. */
export interface Talk {
  address: TalkAddress;
  /** It may throw, and reviewers are then told that the conversation could not be read. */
  read(signal: AbortSignal): Promise<Heard>;
}

/** What a call runs and what it touches. */
export interface Facts {
  parts: EvidencePart[];
  /** A digest of what an approval covers. Unrelated work leaves it the same. */
  covers: string;
  /** The scripts, and anything else, that are too long to show whole. Only an operator can then approve the call. */
  tooLong: string[];
  /** Set if an earlier command of the call would make the parts false. Both commands are as typed. */
  falsified: { command: string; by: string } | null;
}
