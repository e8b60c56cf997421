import { afterAll, beforeAll, expect, it } from "vitest";
import { describeFailure, openSimulator } from "./simulate.ts";

const SEEDS = 60;

let simulator;
beforeAll(async () => void (simulator = await openSimulator()));
afterAll(() => simulator.close());

it(
  `holds every invariant over ${SEEDS} seeds, which meet every kind of fault`,
  { timeout: 300_000 },
  async () => {
    const met = new Set();
    for (let seed = 1; seed <= SEEDS; seed += 1) {
      const { violation, counts } = await simulator.simulate(seed);
      expect(violation && describeFailure(seed, violation)).toBeNull();
      for (const what of Object.keys(counts)) met.add(what);
    }
    const faults = [
      "crash",
      "storeError",
      "stall",
      "clockJump",
      "delivery",
      "repeatedCall",
      "waker broken",
      "waker removed",
    ];
    const others = [
      "run: exit 1",
      "run: hang",
      "decisions judged, with someone silent",
      "decisions judged, on a second try",
    ];
    const reviews = ["amend", "contest"].map((move) => `poster's turn: ${move}`);
    expect([...met]).toEqual(
      expect.arrayContaining([...faults.map((fault) => `fault: ${fault}`), ...others, ...reviews]),
    );
  },
);

it("replays a seed step for step", async () => {
  for (const seed of [1, 2, 3, 4])
    expect(await simulator.simulate(seed)).toEqual(await simulator.simulate(seed));
});
