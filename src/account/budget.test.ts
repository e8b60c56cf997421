import fc from "fast-check";
import { expect, it } from "vitest";
import { fitSections } from "./budget.ts";

const SEEDED = { seed: 13, numRuns: 200 };
/** A section's first quote always gets a sentence of reasons and one of reservations, and so does the last that fits. */
const LEAST_QUOTE = 2 * 160;

const text = fc
  .tuple(fc.constantFrom("word ", "👨‍👩‍👧‍👦", "e\u0301"), fc.oneof(fc.nat(30), fc.nat(1000)))
  .map(([unit, count]) => unit.repeat(count));
const quote = fc.record({
  tone: fc.constantFrom("good", "warn", "bad"),
  text,
  reservations: fc.option(text),
});
const sections = fc.array(fc.array(quote, { maxLength: 12 }), { maxLength: 4 }).map((groups) =>
  groups.map((quotes, at) => ({
    title: `Section ${at}`,
    quotes: quotes.map((each, index) => ({ ...each, heading: `${at}.${index}` })),
  })),
);

const quotesIn = (groups) => groups.flatMap(({ quotes }) => quotes);
const sizeOf = (groups) =>
  quotesIn(groups).reduce((sum, each) => sum + each.text.length + (each.reservations?.length ?? 0), 0);

it("fits its room, names everyone in order, and owns up to each cut", () => {
  fc.assert(
    fc.property(sections, fc.nat(30_000), (given, room) => {
      const fitted = fitSections(given, room);
      expect(sizeOf(fitted)).toBeLessThanOrEqual(room + LEAST_QUOTE * given.length);
      expect(
        fitted.flatMap(({ quotes, unquoted }) => [...quotes.map((q) => q.heading), ...unquoted]),
      ).toEqual(quotesIn(given).map(({ heading }) => heading));
      for (const kept of quotesIn(fitted)) {
        const whole = quotesIn(given).find(({ heading }) => heading === kept.heading);
        expect(whole.text.startsWith(kept.text.replace(/…$/, "")) && kept.text.isWellFormed()).toBe(true);
        expect(kept.cut > 0).toBe(
          kept.text !== whole.text || kept.reservations !== (whole.reservations ?? ""),
        );
      }
    }),
    SEEDED,
  );
});

it("cuts nothing that fits", () => {
  fc.assert(
    fc.property(sections, (given) => {
      expect(sizeOf(fitSections(given, sizeOf(given) + 1))).toBe(sizeOf(given));
    }),
    SEEDED,
  );
});

it("cuts reservations last, but leaves an objection room for its reasons", () => {
  const reserved = { heading: "bo", tone: "warn", text: "r".repeat(9000), reservations: "b".repeat(5000) };
  const opposed = { heading: "ada", tone: "bad", text: "o".repeat(9000) };
  const fit = (...quotes) => fitSections([{ title: "", quotes }], 6000)[0].quotes;
  expect(fit(reserved)).toMatchObject([{ reservations: reserved.reservations, text: `${"r".repeat(999)}…` }]);
  expect(fit(opposed, reserved)[0].text.length).toBeGreaterThan(1000);
});

it("reads each quote a fixed number of times, however many there are", () => {
  function countReads(count) {
    let reads = 0;
    const counted = { get: (target, key) => ((reads += 1), target[key]) };
    const each = { heading: "a", tone: "bad", text: "x".repeat(400), reservations: "y" };
    fitSections([{ title: "", quotes: Array(count).fill(new Proxy(each, counted)) }], count * 300);
    return reads;
  }
  expect(countReads(1000)).toBe(countReads(10) * 100);
});
