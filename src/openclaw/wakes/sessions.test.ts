import fc from "fast-check";
import { expect, it } from "vitest";
import { formatWakeLabel, formatSessionKey, parseWakeSession } from "./sessions.ts";

it("reads any bulletin's id back from a key that the host has lower-cased", () => {
  const wakes = fc.record({
    bulletinId: fc.oneof(
      fc.string({ minLength: 1 }),
      fc.string({ minLength: 1, unit: "binary" }),
      fc.constant("_41_:A"),
    ),
    round: fc.constantFrom("discussion", "critique"),
    mode: fc.constantFrom("focused", "full", "toolless"),
  });
  const roundTrips = fc.property(wakes, (wake) => {
    expect(parseWakeSession(formatSessionKey("db", formatWakeLabel(wake, "key")).toLowerCase())).toEqual(
      wake,
    );
  });
  fc.assert(roundTrips, { seed: 1 });
});

it.each(["agent:db:main", "agent:db:bulletin:nightly", "global", undefined])(
  "takes %s for no wake",
  (key) => {
    expect(parseWakeSession(key)).toBeNull();
  },
);
