import { digestOf } from "./decision.ts";

const fold = (text: string): string => text.toLowerCase().replace(/\s+/g, " ").trim();

/** Equal for two wordings that differ only in letter case, spacing or the order of their options. */
export const textKey = ({ topic, body }: { topic: string; body: string }, options: string[]): string =>
  digestOf(fold(topic), fold(body), options.map(fold).toSorted());
