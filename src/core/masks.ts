// A mask stands where a secret was, as in `[redacted:password:3f9a1c07b2e4]`. Its tag differs with the secret,
// so two texts that differ only in a secret are still two texts, and a yes to one is no yes to the other.

export const TAG_LENGTH = 12;

const MASK = String.raw`\[redacted:[a-z0-9-]{1,40}:[0-9a-f]{${TAG_LENGTH}}\]`;
/** A private key takes a mask for each of its lines. */
const RUN_OF_MASKS = new RegExp(String.raw`${MASK}(?:(?:[\s+-]|\\[nr]){1,40}${MASK})*`, "g");

export const writeMask = (kind: string, tag: string): string => `[redacted:${kind}:${tag}]`;

export const findMasks = (text: string): Iterable<RegExpExecArray> => text.matchAll(new RegExp(MASK, "g"));

/** Equal for texts that differ only in a secret, which are one text for a no. */
export const blurMasks = (text: string): string => text.replace(RUN_OF_MASKS, "[redacted]");
