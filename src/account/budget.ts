import { clip } from "../common/clip.ts";
import type { Quote, Section } from "./quotes.ts";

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

// The one place that decides what is cut when quotes do not fit.

/** Enough for a sentence. Where there is less room than this for each, the rest are named and not quoted. */
const LEAST_SHARE = 160;

export interface FittedSection {
  title: string;
  /** `cut` is how many characters each has lost. */
  quotes: (Quote & { cut: number })[];
  /** The headings of those that there was no room for. */
  unquoted: string[];
}

/** The most that any one text may keep, if together they are to fit `room`. Short ones stay whole. */
function fairShare(texts: string[], room: number): number {
  const lengths = texts.map(({ length }) => length).toSorted((a, b) => a - b);
  let left = room;
  for (const [index, length] of lengths.entries()) {
    const share = Math.floor(left / (lengths.length - index));
    if (length > share) return Math.max(share, LEAST_SHARE);
    left -= length;
  }
  return Infinity;
}

/**
 * Fits the quoted text of `sections` into about `room` characters. First each quote gets a sentence, as far as
 * the room goes. Reservations then have first call on what is left, and after them the earlier sections.
 */
export function fitSections(sections: Section[], room: number): FittedSection[] {
  const least = ({ text, reservations }: Quote): number =>
    Math.min(text.length, LEAST_SHARE) + Math.min(reservations?.length ?? 0, LEAST_SHARE);
  let spare = room;
  const shown = sections.map(({ quotes }) =>
    quotes.filter((quote, index) => {
      const fits = index === 0 || spare > 0;
      if (fits) spare -= least(quote);
      return fits;
    }),
  );

  /** Gives `texts` up to `extra` beyond the sentence that each already has, and says how much each may keep. */
  function share(texts: string[], extra: number): number {
    const had = texts.reduce((sum, { length }) => sum + Math.min(length, LEAST_SHARE), 0);
    const most = fairShare(texts, had + Math.max(extra, 0));
    spare -= texts.reduce((sum, { length }) => sum + Math.min(length, most), 0) - had;
    return most;
  }
  // Up to a third is kept back, so that long reservations leave room to say why anyone opposes.
  const wantedByObjections = shown
    .flat()
    .reduce((sum, { tone, text }) => sum + (tone === "bad" ? Math.max(text.length - LEAST_SHARE, 0) : 0), 0);
  const mostOfReservations = share(
    shown.flat().map(({ reservations }) => reservations ?? ""),
    spare - Math.min(spare / 3, wantedByObjections),
  );

  return sections.map(({ title, quotes: all }, index) => {
    const quotes = shown[index] ?? [];
    const most = share(
      quotes.map(({ text }) => text),
      spare,
    );
    return {
      title,
      quotes: quotes.map((quote) => {
        const whole = quote.reservations ?? "";
        const [text, reservations] = [clip(quote.text, most), clip(whole, mostOfReservations)];
        return {
          ...quote,
          text,
          reservations,
          cut: quote.text.length + whole.length - text.length - reservations.length,
        };
      }),
      unquoted: all.slice(quotes.length).map(({ heading }) => heading),
    };
  });
}
