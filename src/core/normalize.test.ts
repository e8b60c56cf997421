import { expect, it } from "vitest";
import { normalize } from "./normalize.ts";

it("normalizes real text as the standard does", () => {
  const text = "Vie\u0302\u0323t ｶﾞ ＳＥＣ שָׁלוֹם";
  for (const form of ["NFC", "NFKC", "NFKD"]) expect(normalize(text, form)).toBe(text.normalize(form));
});

it("sorts no more than 30 marks at a time, and loses none", () => {
  const runs = normalize(`x${"\u0301\u0323".repeat(45)}`, "NFKD")
    .slice(1)
    .split("\u034f");
  expect(runs).toEqual(Array(3).fill("\u0323".repeat(15) + "\u0301".repeat(15)));
});
