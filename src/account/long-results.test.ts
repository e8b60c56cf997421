import { describe, expect, it } from "vitest";
import { call } from "../board/call.ts";
import { createTool } from "../openclaw/tools.ts";
import { httpTransport, mcpClient, testServer } from "../../test/support/access.ts";

/** Each gives an agent's way to call a tool, and get its text and its structured result. */
const SURFACES = {
  async mcp(t, agentId) {
    const client = await mcpClient(httpTransport(t.url, await t.tokenFor(agentId)));
    return async (name, args) => {
      const {
        content,
        structuredContent,
        _meta: meta,
      } = await client.callTool({
        name: `bulletin_${name}`,
        arguments: args,
      });
      const [{ text }] = content;
      // A client may show its model either of the two.
      expectWithinCap(JSON.stringify(structuredContent));
      if (structuredContent.shortened) expect(structuredContent.message).toBe(text);
      return { text, whole: meta?.["bulletin-tools/result"] ?? structuredContent };
    };
  },
  openclaw: async (t, agentId) => async (name, args) => {
    const tool = createTool(name, { agentId }, (...rest) => call(t.board, ...rest));
    const { content, details } = await tool.execute("1", args);
    return { text: content[0].text, whole: details };
  },
};

const SCRIPTS = { English: "the backup ", Chinese: "备份失败了", emoji: "🧑‍🚀🦀", backticks: "`" };
const fill = (mark, unit, length) => `${mark}:${unit.repeat(length / unit.length)}.`;

function expectWithinCap(text) {
  expect(text.isWellFormed()).toBe(true);
  // A byte is the least that a token holds, and lowercase words hold well over two.
  const letters = text.match(/[a-z ]/g).length;
  expect(Buffer.byteLength(text) - letters / 2).toBeLessThan(25_000);
}

const nextCall = (text) =>
  JSON.parse(/To read on, call bulletin_list with (.*)\.$/.exec(text)?.[1] ?? "null");
const quotedIn = (text) =>
  [...text.matchAll(/^(`{3,})quoted\n([^]*?)\n\1$/gm)].map((found) => found[2]).join("");

async function longBulletin(t, unit) {
  const texts = {
    body: fill("BODY", unit, 30_000),
    yes: fill("YES", unit, 8000),
    no: fill("NO", unit, 8000),
  };
  const bulletinId = await t.post({ body: texts.body, subscribers: ["ada", "bo"], protocol: "majority" });
  await t.ok("ada", "respond", { bulletinId, position: "align", response: texts.yes });
  await t.ok("bo", "respond", { bulletinId, position: "oppose", response: texts.no });
  return { bulletinId, ...texts };
}

describe.each(Object.keys(SURFACES))("what a model reads over %s", (surface) => {
  it.each(Object.keys(SCRIPTS))("is all of a long bulletin in %s, once, objections first", async (script) => {
    const t = await testServer();
    const { bulletinId, body, yes, no } = await longBulletin(t, SCRIPTS[script]);
    const use = await SURFACES[surface](t, "lead");
    const first = await use(surface === "mcp" ? "wait" : "list", { bulletinId });
    let { text } = first;
    expect(first.whole.bulletins[0].body).toBe(body);
    expect(text).toContain("bo (oppose)");
    let read = "";
    for (;;) {
      expectWithinCap(text);
      read += quotedIn(text);
      if (!nextCall(text)) break;
      ({ text } = await use("list", nextCall(text)));
    }
    expect(read.startsWith(no)).toBe(true);
    expect([body, yes, no].map((each) => read.split(each).length - 1)).toEqual([1, 1, 1]);
  });
});

describe("a long read", () => {
  it("starts again if what was read has changed", async () => {
    const t = await testServer();
    const { bulletinId } = await longBulletin(t, SCRIPTS.English);
    const use = await SURFACES.mcp(t, "lead");
    const next = nextCall((await use("list", { bulletinId })).text);
    await t.ok("operator", "rule", { bulletinId, verdict: "reject", reason: "Never on a Friday." });
    expect((await use("list", next)).text).toMatch(/starts again[^]*part 1 of[^]*Never on a Friday/);
  });

  it("names every bulletin of a list, a search and an agenda, notices too", async () => {
    const t = await testServer({ settings: { maxPostsPerHour: 100 } });
    const ids = [];
    for (let n = 0; n < 24; n++) {
      const [topic, body] = [fill(n, "备", 290), fill(`zebra\n\`\`\`\n## ${n}`, "🦀", 4000)];
      ids.push(await t.post({ topic, body, subscribers: ["ada"], protocol: n % 2 ? "fyi" : "majority" }));
    }
    const use = await SURFACES.mcp(t, "ada");
    for (const args of [{}, { status: "all" }, { search: "zebra" }]) {
      const { text } = await use("list", { ...args, limit: 30 });
      expectWithinCap(text);
      expect(ids.filter((id) => !text.includes(id))).toEqual([]);
      expect(text).toContain("bulletin_list with its bulletinId");
    }
    const { text, whole } = await use("list", { status: "all", limit: 20 });
    expect(text).toContain(`nextCursor: "${whole.nextCursor}"`);
  });

  it("gives the open conditions of a list of them", async () => {
    const t = await testServer();
    const bulletinId = await t.post({
      body: "备".repeat(9000),
      subscribers: ["ada", "bo"],
      protocol: "majority",
    });
    await t.ok("ada", "respond", {
      bulletinId,
      position: "partial",
      response: "Hm.",
      reservations: "Back up first.",
    });
    await t.respond("bo", bulletinId, "oppose");
    await t.ok("operator", "rule", { bulletinId, verdict: "approve", reason: "Go.", withConditions: true });
    const { text } = await (await SURFACES.mcp(t, "lead"))("list", { conditions: true });
    expectWithinCap(text);
    expect(text).toMatch(/c1, raised by ada: open\n.*\nBack up first/);
  });
});
