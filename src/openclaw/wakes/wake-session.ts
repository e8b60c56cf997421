import { createHash } from "node:crypto";
import type { WakeMode } from "../../config/settings.ts";

/**
 * What a wake's session key says about it. The key is the only record that the hooks and tools
 * consult, so a wake stays narrowed across a restart and in every copy of the plugin.
 */
export interface WakeSession {
  bulletinId: string;
  round: "discussion" | "critique";
  /** `toolless` stands in for `focused` on a runtime that cannot narrow a turn's tools. */
  mode: WakeMode | "toolless";
}

const WAKE_KEY =
  /^agent:[^:]+:bulletin:((?:[a-z0-9.-]|_[0-9a-f]+_)+):(discussion|critique):(focused|full|toolless):[0-9a-f]+$/;

// The host lower-cases session keys, and an id given with --id can hold any character.
const encode = (id: string): string =>
  id.replace(/[^a-z0-9.-]/g, (unit) => `_${unit.charCodeAt(0).toString(16)}_`);
const decode = (text: string): string =>
  text.replace(/_([0-9a-f]+)_/g, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));

export const digestOf = (text: string): string =>
  createHash("sha256").update(text).digest("hex").slice(0, 16);

export const formatSessionKey = (agentId: string, label: string): string =>
  `agent:${agentId}:bulletin:${label}`;

/** Each attempt has a session of its own, so it never pays for an earlier one's history. */
export const formatWakeLabel = ({ bulletinId, round, mode }: WakeSession, attemptKey: string): string =>
  [encode(bulletinId), round, mode, digestOf(attemptKey)].join(":");

export function parseWakeSession(sessionKey: string | undefined): WakeSession | null {
  const [, id, round, mode] = WAKE_KEY.exec(sessionKey ?? "") ?? [];
  if (id === undefined) return null;
  return {
    bulletinId: decode(id),
    round: round === "critique" ? "critique" : "discussion",
    mode: mode === "full" || mode === "toolless" ? mode : "focused",
  };
}
