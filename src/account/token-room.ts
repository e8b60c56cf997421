/**
 * Clients cut a result at 25,000 tokens, and no tokenizer is common to them. So this bounds the count
 * from above: no token is shorter than a UTF-8 byte, and even random lowercase letters pack 1.5 to a token.
 * It also keeps any text within 30,000 characters, and OpenClaw gives most models 32,000.
 */
export const TOKEN_ROOM = 20_000;

function costInThirds(character: string): number {
  if (character === " " || (character >= "a" && character <= "z")) return 2;
  const code = character.codePointAt(0) ?? 0;
  if (code < 0x80) return 3;
  if (code < 0x800) return 6;
  return code < 0x1_0000 ? 9 : 12;
}

/** The longest start of `text` that is sure to fit in `tokens`, with no character split. */
export function takeTokens(text: string, tokens: number): string {
  let left = tokens * 3;
  let end = 0;
  for (const character of text) {
    left -= costInThirds(character);
    if (left < 0) break;
    end += character.length;
  }
  return text.slice(0, end);
}

export function countTokens(text: string): number {
  let thirds = 0;
  for (const character of text) thirds += costInThirds(character);
  return Math.ceil(thirds / 3);
}

export const fits = (text: string, tokens = TOKEN_ROOM): boolean => takeTokens(text, tokens) === text;

export const shorten = (text: string, tokens: number): string =>
  fits(text, tokens) ? text : `${takeTokens(text, tokens)}…`;
