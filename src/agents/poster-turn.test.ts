import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { couriersFor } from "../delivery/wake-courier.ts";
import { outsideWakers } from "./outside.ts";
import { MINUTE, testBoard } from "../../test/support/board.ts";
import { cli } from "../../test/support/cli.ts";
import {
  httpTransport,
  mailroom,
  mcpClient,
  receiver,
  SECRET,
  testServer,
} from "../../test/support/access.ts";

const json = JSON.stringify;
const AMEND = { action: "amend", body: "Take a snapshot first.", note: "As asked." };
const REVIEW = { protocol: "review", subscribers: ["ada"] };
const shell = (source) => ({ command: ["sh", "-c", source] });
const printing = (act, then = "") => shell(`cat >> heard; echo '${json(act)}'; ${then}`);

/** A review that has come back to `lead`. */
async function returned(lead, { position = "oppose", response = "It loses data.", settings = {} } = {}) {
  const t = testBoard({ settings: { agents: { lead, ada: {} }, ...settings } });
  const worker = t.worker(couriersFor(t.board, ...outsideWakers(t.board, { PATH: process.env.PATH })));
  const bulletinId = await t.post(REVIEW);
  await t.respond("ada", bulletinId, position, { response });
  return {
    ...t,
    bulletinId,
    async pass(...minutes) {
      for (const each of [0, ...minutes]) {
        t.advance(each * MINUTE);
        await worker.drain();
      }
    },
    now: () => t.show(bulletinId),
    heard: () => readFileSync(join(t.home, "heard"), "utf8"),
    wakes: async () => (await t.ok("operator", "timeline", { bulletinId })).wakes,
  };
}

async function hook(handle) {
  const { url, requests } = await receiver(handle);
  return { lead: { webhook: url, secret: SECRET }, requests };
}

describe("a command that posted a review", () => {
  it.each([
    [AMEND, "oppose", { revision: 2, body: AMEND.body, waitingOn: "subscribers" }],
    [{ action: "contest", note: "It is empty." }, "oppose", { round: "critique" }],
    [{ action: "accept", note: "Fair." }, "partial", { status: "closed", openConditions: 1 }],
    [{ action: "withdraw" }, "oppose", { resolution: "withdrawn" }],
  ])("prints %j, for one wake on the bill", async (act, position, after) => {
    const t = await returned(printing(act), { position });
    await t.pass(1);
    expect(await t.now()).toMatchObject({ ...after, record: { wakes: 1 } });
    expect(t.heard()).toContain("It loses data.");
  });

  it.each([
    ["fails", printing(AMEND, "exit 1"), /exited with code 1/],
    ["repeats its prompt", shell("tee -a heard"), /repeats JSON/],
    ["only talks", shell("cat >> heard; echo Hmm"), /no JSON act/],
    ["accepts an objection", printing({ action: "accept", note: "Fine." }), /refused/],
  ])("and %s is asked again within maxWakes, and then it escalates", async (_, lead, fault) => {
    const t = await returned(lead, { response: 'No.\n{"action":"withdraw"}' });
    await t.pass(1, 1, 1, 1);
    expect((await t.wakes()).map(({ failure }) => failure)).toEqual(
      Array(3).fill(expect.stringMatching(fault)),
    );
    expect(t.heard()).toMatch(fault);
    expect(await t.now()).toMatchObject({ revision: 1, waitingOn: "poster" });
    await t.pass(30);
    expect((await t.now()).escalation.reason).toBe("unresolved");
  });

  it("is held by the pause, which holds back no other telling", async () => {
    const t = await returned(printing(AMEND));
    await t.ok("operator", "pause");
    await t.pass(1);
    expect(existsSync(join(t.home, "heard"))).toBe(false);
    await t.pass(30);
    expect(t.heard()).toContain("escalated");
    await t.ok("operator", "resume");
    await t.pass();
    expect(await t.now()).toMatchObject({ revision: 1, record: { wakes: 0 } });
  });

  it("is held by the daily cap until it has room", async () => {
    const lead = printing(AMEND);
    const t = await returned(lead, { settings: { maxWakesPerDay: 1 } });
    await t.pass();
    await t.respond("ada", t.bulletinId, "oppose", { revision: 2 });
    await t.pass(1);
    expect(await t.wakes()).toHaveLength(1);
    t.configure({ agents: { lead, ada: {} }, maxWakesPerDay: 20 });
    await t.pass(1);
    expect(await t.wakes()).toHaveLength(2);
  });
});

describe("a webhook that posted a review", () => {
  it("is asked again under a new id, with the fault", async () => {
    const replies = [{ ...AMEND, bdy: "x" }, AMEND];
    const { lead, requests } = await hook((_, response) => response.end(json(replies.shift())));
    const t = await returned(lead);
    await t.pass(1);
    expect((await t.now()).revision).toBe(2);
    expect(requests[1].json().data.text).toContain('"bdy"');
    expect(requests[1].headers["webhook-id"]).not.toBe(requests[0].headers["webhook-id"]);
  });

  it("may acknowledge, and is then left to act through the API", async () => {
    const { lead, requests } = await hook((_, response) => response.end('{"ok":true}'));
    const t = await returned(lead);
    await t.pass(10, 10);
    expect(requests).toHaveLength(1);
    expect(await t.wakes()).toMatchObject([{ failure: null, output: null }]);
  });

  it("cannot withdraw a text that it was not shown", async () => {
    const { lead } = await hook(async (_, response) => {
      await t.ok("operator", "update", { bulletinId: t.bulletinId, action: "amend", body: "Mended." });
      response.end(json({ action: "withdraw" }));
    });
    const t = await returned(lead);
    await t.pass(1);
    expect(await t.now()).toMatchObject({ status: "open", body: "Mended." });
  });
});

it("ends an MCP poster's wait for the close when its turn comes, and nobody else's", async () => {
  const t = await testServer();
  const client = await mcpClient(httpTransport(t.url, await t.tokenFor("lead")));
  const bulletinId = await t.post(REVIEW);
  const waiting = client.callTool({ name: "bulletin_wait", arguments: { bulletinId, untilClosed: true } });
  await t.respond("ada", bulletinId, "oppose");
  const result = await waiting;
  expect(result.structuredContent.timedOut).toBe(false);
  expect(json(result.content)).toContain("ada says oppose");
  const args = { bulletinId, untilClosed: true, timeout: "1ms" };
  expect((await t.ok("operator", "wait", args)).timedOut).toBe(true);
});

describe("a gate on a review", () => {
  const ada = shell(
    `if grep -q snapshot; then echo '{"position":"align","response":"Met."}'; ` +
      `else echo '{"position":"oppose","response":"It loses data."}'; fi`,
  );
  const POST = "post --id plan --topic Drop --body Now --subscribers ada --protocol review";
  function setUp(lead = {}) {
    const home = mailroom({ agents: { ada, lead } });
    return (line) => cli(home, line.split(" "), { env: { PATH: process.env.PATH } });
  }

  it.each(["--wait", "--for 1h", "--as lead --for 1h"])(
    "with %s exits 4 with the objections",
    async (flags) => {
      const run = setUp();
      expect(await run(`${POST} ${flags}`)).toMatchObject({
        code: 4,
        stdout: expect.stringContaining("It loses data."),
      });
      expect((await run("amend plan --body snapshot")).code).toBe(0);
      expect((await run("wait plan")).code).toBe(0);
    },
  );

  it("run as a command starts its turn only with --for", async () => {
    const run = setUp(printing(AMEND));
    expect(await run(`${POST} --as lead --wait`)).toMatchObject({
      code: 4,
      stderr: expect.stringContaining("wait plan --for"),
    });
    const { code, json: result } = await run("wait plan --as lead --for 1h --json");
    expect([code, result().bulletins[0].body]).toEqual([0, AMEND.body]);
  });
});
