import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseQuery } from "./query.ts";
import { snippetOf } from "./snippet.ts";
import { symbolsOf, termsOf } from "./terms.ts";

const anyText = fc.oneof(
  fc.string({ unit: "binary" }),
  fc.string({ unit: "grapheme" }),
  fc.string({ unit: fc.constantFrom(..."ab \"'*^%_\\:()-+.1数の\u0301\0", "\ud800", "AND", "NEAR") }),
);
const phrases = (text) =>
  parseQuery(text)
    .clauses.map(({ phrase }) => phrase.join(" "))
    .sort();
const marked = (text, query) => {
  const snippet = snippetOf(text, parseQuery(query));
  return snippet.highlights.map(([start, end]) => snippet.text.slice(start, end));
};

describe("terms", () => {
  it.each([
    ["Migrations", "migrating"],
    ["CAFÉS", "cafe"],
    ["cafe\u0301", "café"],
    ["Straße", "STRASSE"],
    ["Łódź", "lodz"],
    ["ΟΔΌΣ", "οδος"],
    ["İstanbul", "istanbul"],
    ["Ｃ＋＋", "c++"],
    ["ﾃﾞｰﾀ", "データ"],
    ["한국".normalize("NFD"), "한국"],
    ["data\u00adbase", "database"],
    ["the team’s", "the team"],
    ["v1.2.3", "1.2.3"],
    ["max_wakes", "max wakes"],
  ])("reads %s as it reads %s", (one, other) => {
    expect(termsOf(one)).toEqual(termsOf(other));
  });

  it.each([
    ["C++", "C"],
    ["C++", "C#"],
    ["1.2.3", "1, 2, 3"],
    ["パン", "ハン"],
  ])("tells %s from %s", (one, other) => {
    expect(termsOf(one)).not.toEqual(termsOf(other));
  });

  it("never holds a character that a store would read as syntax", () => {
    fc.assert(
      fc.property(anyText, (text) => {
        for (const term of [...termsOf(text), ...symbolsOf(text)]) {
          expect(term).toMatch(/^[a-z0-9\u0080-\ud7ff\ue000-\u{10ffff}]+$/u);
        }
      }),
      { seed: 1, numRuns: 1000 },
    );
  });
});

describe("a query", () => {
  it.each([
    ["node.js CI/CD", ["ci cd", "node js"]],
    ["redis,kafka", ["kafka", "redi"]],
    ["what's the plan?", ["plan"]],
    ["AND", ["and"]],
    ['“the red car” "fast', ["fast", "the red car"]],
    ["迁移", ["迁 移"]],
    ["Redis迁移", ["redi", "迁 移"]],
    ["用户迁移", ["用 户", "迁 移"]],
    ["*", ["＊"]],
    ['"*"', ["＊"]],
    ['"', ["＂"]],
    [" ", []],
  ])("%s looks for %j", (text, expected) => {
    expect(phrases(text)).toEqual(expected);
  });
});

describe("a snippet", () => {
  const filler = "Nothing to see here. ".repeat(40);

  it("shows the match in the author's spelling, on one line", () => {
    expect(snippetOf("We are\nmigrating the Café.", parseQuery("cafe migration"))).toEqual({
      text: "We are migrating the Café.",
      highlights: [
        [7, 16],
        [21, 25],
      ],
    });
  });

  it("goes where the query's words stand together", () => {
    const text = `redis ${filler} redis or kafka ${filler}`;
    expect(marked(text, "kafka redis")).toEqual(["redis", "kafka"]);
    expect(snippetOf(text, parseQuery("kafka redis")).text).toMatch(/^….{150,200}…$/);
  });

  it("marks a phrase as one match, and a symbol by itself", () => {
    expect(marked("green, then blue-green", '"blue green"')).toEqual(["blue-green"]);
    expect(marked(`${filler} select * from`, "*")).toEqual(["*"]);
  });

  it("cuts no character in half", () => {
    const text = `${"🙂".repeat(300)}x${"🙂".repeat(300)}`;
    expect(snippetOf(text, parseQuery("x")).text).toMatch(/^…(🙂)+x(🙂)+…$/u);
  });
});
