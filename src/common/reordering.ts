/** The marks that reorder the text around them, as part of a character class. They can make 001 read as 100. */
export const REORDERING_MARKS = String.raw`\u202a-\u202e\u2066-\u2069`;

const REORDERING = new RegExp(`[${REORDERING_MARKS}]`, "g");

/** Writes a character as its JSON escape. */
export const spellOut = (character: string): string =>
  `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

export const revealReordering = (text: string): string => text.replace(REORDERING, spellOut);
