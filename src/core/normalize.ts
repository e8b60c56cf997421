// Half-width voicing signs are letters that decompose to marks.
const LONG_RUN = /[\p{M}\uff9e\uff9f]{30}(?=[\p{M}\uff9e\uff9f])/gu;

/**
 * `String.normalize` in linear time. It sorts each run of combining marks by insertion, so a run longer
 * than any language needs is first broken up with the combining grapheme joiner.
 */
export const normalize = (text: string, form: "NFC" | "NFKC" | "NFKD"): string =>
  text.replace(LONG_RUN, "$&\u034f").normalize(form);
