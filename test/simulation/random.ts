import { createHash } from "node:crypto";

export type Random = ReturnType<typeof createRandom>;

/** Draws from SHA-512 of the seed and a counter, which is the same on every machine. */
export function createRandom(seed: number | string) {
  let block = Buffer.alloc(0);
  let draws = 0;
  function next(): number {
    const offset = (draws % 16) * 4;
    if (offset === 0) block = createHash("sha512").update(`${seed}/${draws}`).digest();
    draws += 1;
    return block.readUInt32LE(offset) / 2 ** 32;
  }
  const below = (count: number) => Math.floor(next() * count);
  const pick = <T>(items: readonly T[]) => items[below(items.length)]!;
  return {
    next,
    below,
    pick,
    chance: (probability: number) => next() < probability,
    some<T>(items: readonly T[], count: number): T[] {
      const left = [...items];
      return items.slice(0, count).flatMap(() => left.splice(below(left.length), 1));
    },
    /** A word that stands for one text, so that it can be traced through prompts, results and chat. */
    token: () => `zq${Array.from({ length: 10 }, () => pick([..."bcfhjkmpvwx"])).join("")}`,
  };
}

/** The token that a body stands for, whatever was written around it. */
export const tokenIn = (body: string): string => tokensIn(body)[0] ?? body;

export const tokensIn = (text: string): string[] => text.match(/zq[a-z]{10}/g) ?? [];
