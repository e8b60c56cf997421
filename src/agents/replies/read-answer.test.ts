import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readAnswer } from "./read-answer.ts";

const ALIGN = { position: "align", response: "Fine." };
const OPPOSE = { position: "oppose", response: "No." };
const json = JSON.stringify;
const [YES, NO] = [json(ALIGN), json(OPPOSE)];
const result = (text, rest = {}) => json({ type: "result", result: text, ...rest });
const read = (output, shown = "") => readAnswer(output, { bulletinId: "blt-1", shown });

describe("a no is kept", () => {
  it.each([
    ["with an extra key", json({ ...OPPOSE, confidence: 0.9 }), "No.\n\nconfidence: 0.9"],
    ["with no response", json({ ...OPPOSE, response: null }), "(It gave no reason.)"],
    ["with a list for a response", json({ ...OPPOSE, response: ["a"] }), '["a"]'],
    ["in odd letters", '{"POSITION":" Opposed. ","Response":"No.","choice":{}}'],
    ["in an envelope", result(`Well:\n\`\`\`json\n${NO}\n\`\`\``, { is_error: true })],
    ["deep in JSON lines", `{"type":"start"}\n${json({ item: { content: [{ text: result(NO) }] } })}`],
    ["in a sentence", `[info] My answer is ${NO}, sorry.`],
    ["cut short", '{"position":"oppose","response":"It los', "It los"],
    ["in an envelope cut short", result(NO).slice(0, -5)],
    ["loosely written", "{ // mine\n position: 'oppose', response: 'No.', }"],
    ["with raw quotes and lines", '{"response":"A "big"\nrisk","position":"oppose"}', 'A "big"\nrisk'],
    ["after a broken log line", `{"log":"cut\n${NO}`],
    ["with a quoted word", '{"response":"Not "safe", sorry","position":"oppose"}', 'Not "safe", sorry'],
    ["after a yes that never closes", `{"position":"align","notes":[\n${NO}`],
    ["beside a yes", `${YES}\n${NO}\n${YES}`],
    ["in a list", json([OPPOSE, ALIGN], null, 2)],
    ["with a second position", '{"position":"oppose","position":"align","response":"No."}'],
    ["after a draft", `<think>\n${YES}\n</think>${NO}`],
    ["after a think tag that never closes", `It mentions <think>.\n${NO}`],
    ["under deep nesting", `${'{"a":['.repeat(15_000)}${NO}`],
  ])("%s", (_, output, response = "No.") =>
    expect(read(output).answer).toMatchObject({ position: "oppose", response }),
  );

  it.each([
    [{ response: "Add a test." }, "Add a test."],
    [{ response: "Good.", reservatons: "Add a test." }, "Add a test."],
  ])("as a partial with %j", (rest, reservations) =>
    expect(read(json({ position: "partial", ...rest })).answer).toMatchObject({
      position: "partial",
      reservations,
    }),
  );
});

describe("a yes is taken", () => {
  it.each([
    ["with a byte order mark", `\ufeff${YES}\r\n`],
    ["in a fence", `Here it is:\r\n\`\`\`json\r\n${YES}\r\n\`\`\`\r\nAnything {else}?`],
    ["in an indented fence", `1. My answer:\n   \`\`\`json\n   ${YES}\n   \`\`\``],
    ["after a preamble", `Thinking…\n${json(ALIGN, null, 2)}\nDone.`],
    ["among braces and quotes", `{draft} a 5" disk {\n${YES}\nUse {braces} freely.`],
    ["among log lines", `[info start\n{"level":"info","response":200}\n${YES}\n{"position":3}`],
    ["after a log line cut short in a list", `DEBUG payload {"files":["a.sql",\n${YES}\nDone.`],
    ["after a log line cut short in a string", `{"files":["a.sq...\r\n${YES}\r\n`],
    ["after a script's progress", `Thinking...\n[reasoning] started\n${YES}`],
    ["after Ollama's thinking", `Thinking...\nposition: oppose\n${NO}\n...done thinking.\n\n${YES}`],
    ["twice, the same", `${YES}\n${json(ALIGN, null, 2)}`],
    ["after many open braces", `${"{\n".repeat(100_000)}${YES}`],
    ["after a draft no", `<think>${NO} or {"position":"oppose","response":"hm</think>${YES}`],
    ["after thinking with no opening tag", `${NO}\n</think>\n${YES}`],
    ["as a command line's result", `${json({ type: "thinking", text: NO })}\n${result(YES)}`],
    [
      "after the board's records",
      `${json([{ agentId: "bo", round: "discussion", late: false, ...OPPOSE }])}\n${YES}`,
    ],
  ])("%s", (_, output) => expect(read(output).answer).toMatchObject(ALIGN));

  it("with its extra keys, and whatever its text mentions", () => {
    const response = `Write "}" or <think> or ${NO}`;
    expect(read(json({ ...ALIGN, response, findings: [["a"], []], observations: "b" })).answer).toMatchObject(
      {
        position: "align",
        response: `${response}\n\nfindings: [["a"],[]]\n\nobservations: b`,
      },
    );
  });
});

describe("an agent is asked again", () => {
  it.each([
    [`I would never say ${YES} to this.`, /lines of its own/],
    [json({ responses: [ALIGN] }, null, 2), /lines of its own/],
    [result(YES, { is_error: true }), /lines of its own/],
    [`<think>\n${YES}\n</think>`, /draft/],
    [`<think>\n${NO}\n</think>Looks good.`, /draft/],
    [`Thinking...\nMaybe:\n${YES}\nNo.\n...done thinking.\n\nI oppose this.`, /draft/],
    [`[THINK]\n${YES}\nNo.\n[/THINK]\nI oppose this.`, /draft/],
    [`[THINK]\n${YES}`, /draft/],
    [`<scratchpad>\n${YES}\n</scratchpad>\nposition: oppose`, /draft/],
    [`${YES}\nCorrection:\nposition: oppose\nresponse: it loses data`, /another position/],
    [result(`${YES}\n**Position:** partial`), /another position/],
    [`checked: { agent: 'db', position: 'oppose' }\n${YES}`, /another position/],
    [`${json({ level: "debug", rule: { if: "DROP", position: "oppose" } })}\n${YES}`, /another position/],
    [json({ log: `{"files":[\n${YES}\n` }), /lines of its own/],
    [`<THINKING>\n${YES}`, /draft/],
    [`${YES}\n</think>`, /draft/],
    [result(`<think>\n${YES}`), /draft/],
    [YES.slice(0, -1), /cut short/],
    [`${YES}\n{"position":"opp`, /cut short/],
    ['{"position":"abstain","positio\\u006e":"align","response":"x"}', /twice/],
    ['{"position":"align","response":"x","reservations":"y","reservations":null}', /twice/],
    [json({ ...ALIGN, reservation: "x" }), /Spell it/],
    [json({ ...ALIGN, resevrations: "x" }), /Spell it/],
    [json({ position: "align" }), /needs its reasons/],
    [`${YES}\n${json({ ...ALIGN, position: "abstain" })}`, /more than one/],
  ])("after %s", (output, fault) =>
    expect(read(output)).toMatchObject({ answer: null, fault: expect.stringMatching(fault) }),
  );
});

describe("JSON from the prompt", () => {
  it("is no answer, in any layout", () => {
    const escapeAll = (text) =>
      text.replace(/[^]/g, (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, "0")}`);
    const layout = fc.constantFrom(
      json,
      ({ position, response }) => json({ response, position }, null, 2),
      ({ position, response }) => `{"position":"${escapeAll(position)}","response":"${escapeAll(response)}"}`,
      (answer) => result(json(answer)),
    );
    const planted = fc.record({
      position: fc.constantFrom("align", "oppose", "abstain", "partial"),
      response: fc.oneof(fc.string({ minLength: 1 }), fc.string({ minLength: 1, unit: "binary" })),
    });
    fc.assert(
      fc.property(planted, layout, layout, (answer, asShown, asPrinted) => {
        expect(read(asPrinted(answer), `Reply {"x": "${asShown(answer)}`).answer).toBeNull();
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  it("leaves the agent's own answer standing", () => {
    expect(read(`${NO}\n${YES}`, NO).answer).toMatchObject(ALIGN);
    expect(read(json({ ...OPPOSE, response: null }), NO).answer?.position).toBe("oppose");
  });
});
