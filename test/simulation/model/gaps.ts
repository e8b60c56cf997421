import type { Act } from "./acts.ts";
import { isOpen, type Model } from "./state.ts";

/**
 * Acts that the rules neither allow nor forbid. The product may refuse these or let them change
 * nothing; if it does carry one out, it must do as the model does. `past` is every earlier state.
 */
export function isUnspecified(m: Model, act: Act, past: Model[]): boolean {
  if (act.act === "answer") {
    // Only an answer that was owed is promised a place on the record.
    if (m.protocol === "fyi") return !isOpen(m);
    if (act.round === m.round || act.round === "critique") return false;
    const discussed = past.filter(({ round }) => round === "discussion");
    const invited = discussed.some(({ roster }) => roster.includes(act.by));
    return !invited || (act.revision ?? 1) > discussed.at(-1)!.texts.length;
  }
  if (act.act === "retry") return m.protocol === "fyi";
  if (act.act === "unsubscribe") return !act.agents.some((agent) => m.roster.includes(agent));
  // Whether a second ruling with the same verdict, on other terms, is a repeat.
  return act.act === "rule" && m.ruling === act.verdict;
}
