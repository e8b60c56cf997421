import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { clip } from "../../common/clip.ts";
import { label, line, type Message, quote } from "./message.ts";
import { split } from "./split.ts";

const textsOf = (message: Message) => message.blocks.map((block) => ("text" in block ? block.text : ""));
// Escaping makes `&` five times as long, as on Slack and Telegram.
const format = {
  limit: 300,
  render: (message: Message) => [message.title, ...textsOf(message)].join("\n").replaceAll("&", "&amp;"),
};
const pieces = (text: string) => split({ title: "t", blocks: [quote(text)] }, format).flatMap(textsOf);
const FAMILY = "👨‍👩‍👧‍👦";

describe("split", () => {
  it("loses nothing, and every part fits", () => {
    const unit = fc.constantFrom("word ", "&", "\n", "\n\n", ". ", FAMILY, "🇳🇴", "é", "字", "x".repeat(90));
    fc.assert(
      fc.property(fc.array(fc.string({ unit, maxLength: 150, size: "max" }), { maxLength: 4 }), (texts) => {
        const parts = split(
          { title: "t", blocks: texts.flatMap((text) => [label("who"), quote(text)]) },
          format,
        );
        for (const part of parts) expect(format.render(part).length).toBeLessThanOrEqual(format.limit);
        const squeeze = (text: string) => text.replace(/\s/g, "");
        expect(squeeze(parts.flatMap(textsOf).join(""))).toBe(
          squeeze(texts.map((text) => `who${text}`).join("")),
        );
        for (const text of parts.flatMap(textsOf))
          expect(text.replaceAll(FAMILY, "").replaceAll("🇳🇴", "")).toMatch(/^[\w\s&.é字]*$/);
      }),
      { seed: 3, numRuns: 150 },
    );
  });

  it.each([
    ["a paragraph", `${"one two. ".repeat(20)}\n\n${"a\nb. ".repeat(40)}`, /\n\n$/],
    ["a line", `${"one two. ".repeat(20)}\n${"a b. ".repeat(40)}`, /\n$/],
    ["a sentence", `${"one two. ".repeat(20)}${"word ".repeat(40)}`, /two\. $/],
    ["a Chinese sentence", "这是一个句子。".repeat(60), /。$/],
    ["a word", "words ".repeat(80), /words $/],
  ])("cuts after %s where nothing better is near", (_, text, ending) => {
    expect(pieces(text)[0]).toMatch(ending);
    expect(pieces(text).join("")).toBe(text);
  });

  it("moves a code block whole to the next part, and keeps a longer one code in every part", () => {
    const code = "let a = 1;\n";
    const moved = split(
      { title: "t", blocks: [quote(`${"word ".repeat(40)}\n\`\`\`ts\n${code.repeat(15)}\`\`\``)] },
      format,
    );
    expect(moved[1].blocks).toEqual([{ kind: "code", language: "ts", text: code.repeat(15) }]);
    const long = split({ title: "t", blocks: [quote(`\`\`\`ts\n${code.repeat(60)}\`\`\`\n`)] }, format);
    expect(long.map(({ blocks }) => blocks.map(({ kind }) => kind))).toEqual([["code"], ["code"], ["code"]]);
  });

  it("reads a fence that never closes as prose", () => {
    expect(pieces("a\n```js\nb")).toEqual(["a\n```js\nb"]);
  });

  it("numbers the parts under one title, and keeps a label with its text", () => {
    const parts = split(
      { title: "ada\naligns", blocks: [line("x".repeat(250)), label("Why"), quote("y".repeat(100))] },
      format,
    );
    expect(parts.map(({ title }) => title)).toEqual(["ada aligns (1/2)", "ada aligns (2/2)"]);
    expect(textsOf(parts[1])).toEqual(["Why", "y".repeat(100)]);
  });

  it("cuts a letter under endless accents", () => {
    const text = `e${"\u0301".repeat(1000)}`;
    expect(pieces(text).join("")).toBe(text);
  });
});

it("clips between characters", () => {
  expect(clip(`ab${FAMILY}${FAMILY}`, 20)).toBe(`ab${FAMILY}…`);
});
