import { describe, expect, it } from "vitest";
import { readAct } from "./read-act.ts";

const json = JSON.stringify;
const AMEND = { action: "amend", body: "Take a snapshot first." };
const ACCEPT = json({ action: "accept" });
const read = (output, shown = "") => readAct(output, { bulletinId: "blt-1", revision: 2, shown });

describe("a poster's printed act", () => {
  it.each([
    ["in a fence", `Here:\r\n\`\`\`json\r\n${json(AMEND, null, 2)}\r\n\`\`\``],
    [
      "with blanks and ids",
      json({ ...AMEND, action: "Amend", topic: "", options: [], bulletinId: "blt-1", revision: 3 }),
    ],
    ["after a draft and a log line", `<think>\n${ACCEPT}\n</think>\n{"action":"start"}\n${json(AMEND)}`],
    ["as a command line's result", json({ type: "result", result: json(AMEND) })],
  ])("is taken %s", (_, output) => expect(read(output)).toEqual({ act: AMEND }));

  it.each([
    [`<think>\n${ACCEPT}\n</think>`, /draft/],
    [`${ACCEPT}\n...done thinking.`, /draft/],
    [`I would never say ${ACCEPT}.`, /lines of its own/],
    [ACCEPT.slice(0, -1), /cut short/],
    [`${ACCEPT}\n${json(AMEND)}`, /more than one/],
    [`${ACCEPT}\nOr rather {"action":"withdraw"}.`, /more than one/],
    [`${ACCEPT}\naction: withdraw`, /more than one/],
    ['{"action":"withdraw","action":"accept"}', /twice/],
    [json({ action: "accept", body: "New." }), /does not take/],
    [json({ action: "accept", revision: 1 }), /another revision/],
    [json({ action: "accept", bulletinId: "blt-2" }), /another bulletin/],
    [json({ action: "subscribe", subscribers: ["ada"] }), /must be one of/],
  ])("is refused in %s", (output, fault) =>
    expect(read(output)).toEqual({ act: null, attempted: true, fault: expect.stringMatching(fault) }),
  );

  it("is not taken from the prompt, unless the poster adds words of its own", () => {
    const shown = 'Print { "action": "accept" } now.';
    expect(read(ACCEPT, shown).act).toBeNull();
    expect(read(json({ action: "accept", note: "Fair." }), shown).act?.action).toBe("accept");
  });
});
