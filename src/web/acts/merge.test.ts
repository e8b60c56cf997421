import fc from "fast-check";
import { expect, it } from "vitest";
import { mergeEdits } from "./amendment.tsx";

it("keeps the one edit where only one side made any, or both made the same", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "bc", " ", "\n", ".", "é") });
  fc.assert(
    fc.property(text, text, (base, edited) => {
      const merged = [
        mergeEdits(base, edited, base),
        mergeEdits(base, base, edited),
        mergeEdits(base, edited, edited),
      ];
      expect(merged).toEqual([edited, edited, edited]);
    }),
    { seed: 17 },
  );
});

it.each([
  ["One 2 three four", "One two three 4", "One 2 three 4"],
  ["Zero. One two three four", "One two three", "Zero. One two three"],
  ["One 2 three four", "One II three four", null],
  ["One four", "One two 3 four", null],
  ["One two three four five", "One two three four six", null],
])("merges %j with %j", (mine, theirs, merged) => {
  expect(mergeEdits("One two three four", mine, theirs)).toBe(merged);
});
