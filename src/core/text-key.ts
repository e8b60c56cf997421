import { digestOf } from "./decision.ts";
import { normalize } from "./normalize.ts";

const fold = (text: string): string =>
  normalize(text, "NFKC")
    .toLowerCase()
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .replace(/[.!?](?=\s|$)/g, "")
    // Skips each lone space, which is most of them.
    .replace(/\s{2,}|[^\S ]/g, " ")
    .trim();

/** Equal for two wordings that differ only in letter case, spacing, invisible marks, full stops or the order of options. */
export const textKey = ({ topic, body }: { topic: string; body: string }, options: string[]): string =>
  digestOf(fold(topic), fold(body), options.map(fold).toSorted());
