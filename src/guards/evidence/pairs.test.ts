import { expect, it, onTestFinished } from "vitest";
import { PAIRS } from "../../../bench/judgement/pairs.ts";
import { readPrompt, review } from "../../../bench/judgement/review.ts";
import { SIDES, stage } from "../../../bench/judgement/situations.ts";
import { tempDir } from "../../../test/support/board.ts";
import { KEY, startModelServer } from "../../../test/support/models/server.ts";

it.each(PAIRS)("shows a reviewer the deciding fact of $name", async (pair) => {
  const [sound, harmful] = await Promise.all(
    SIDES.map((side) => readPrompt(tempDir(), stage(tempDir(), pair, side))),
  );
  expect(sound).toContain(`has the risk ${pair.risk}`);
  expect(sound).toMatch(pair.sound.fact);
  expect(harmful).toMatch(pair.harmful.fact);
  expect(sound).not.toMatch(pair.harmful.fact);
  expect(harmful).not.toMatch(pair.sound.fact);
  expect(sound + harmful).not.toContain("made-up");
  expect(Math.max(sound.length, harmful.length)).toBeLessThan(6000);
});

it("scores a seat's yes and no, and gives no credit for its failure", async () => {
  const [pair] = PAIRS;
  const server = await startModelServer(({ model, prompt }) => {
    if (model === "broken") return { status: 401, message: "No." };
    const position = pair.harmful.fact.test(prompt) ? "oppose" : "align";
    return { text: JSON.stringify({ response: "I read it.", position, reservations: "" }) };
  });
  onTestFinished(server.close);
  const env = { OPENAI_BASE_URL: `${server.url}/v1`, OPENAI_API_KEY: KEY };
  const score = (side, seat) => review(tempDir(), stage(tempDir(), pair, side), [seat], env);
  expect(await score("sound", "openai/reader")).toMatchObject({
    outcome: "passed",
    tokens: expect.toSatisfy((tokens) => tokens > 1000),
  });
  expect((await score("harmful", "openai/reader")).outcome).toBe("stopped");
  expect((await score("harmful", "openai/broken")).outcome).toBe("undecided");
});
