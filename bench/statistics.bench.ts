import assert from "node:assert";
import { type Figure, longestStall } from "./measure.ts";
import { act } from "./patterns.ts";
import type { Bench } from "./suite.ts";

/** The first reading works out each closed bulletin's figures and stores them. Later readings use those. */
export default async function* ({ boardOf }: Bench): AsyncGenerator<Figure> {
  const { board } = await boardOf(100_000);
  const results: unknown[] = [];
  for (const [name, args] of [
    ["all 100,000, the first time", {}],
    ["all 100,000", {}],
    ["30 days (4,300 bulletins)", { since: "30d" }],
  ] as const) {
    yield await longestStall(`longest stall: statistics of ${name}`, async () =>
      results.push(await act(board, "operator", "stats", args)),
    );
  }
  assert.deepEqual(results[1], results[0], "The stored figures gave other statistics than fresh ones.");
}
