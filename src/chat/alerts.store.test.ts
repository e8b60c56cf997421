import { describe, expect, it } from "vitest";
import { hasWakeBudget } from "../delivery/wake-budget.ts";
import { DAY, MINUTE } from "../../test/support/board.ts";
import { chatRig, ownOf, quotedOf } from "../../test/support/chat/rig.ts";
import { linesOf, LONG } from "../../test/support/chat/samples.ts";
import { startDiscord } from "../../test/support/chat/discord.ts";

const start = () => startDiscord("text");

async function passDays(rig, days: number) {
  for (let quarter = 0; quarter < days * 4; quarter += 1) {
    rig.advance(DAY / 4);
    await rig.deliver();
  }
}

describe("the escalation channel", () => {
  it("gets a dissent alert with the objections and a command, and no mention", async () => {
    const rig = await chatRig(start);
    const id = await rig.post();
    for (const agent of ["ada", "bo"]) await rig.respond(agent, id, "oppose");
    await rig.deliver();
    expect(rig.inChannel("alerts")).toMatchObject([
      { quoted: "ada says oppose\nbo says oppose\nThe plan.", pings: [] },
    ]);
    expect(ownOf(rig.inChannel("alerts"))).toMatch(
      /Dissent in the discussion round: ada, bo oppose[^]*reject --revision 1[^]*discord\.com\/channels/,
    );
  });

  it("gives a bulletin's own timeout as its end, as the thread does, when that comes first", async () => {
    const rig = await chatRig(start);
    const id = await rig.post({ protocol: "consensus", subscribers: ["ada"], timeout: "10m" });
    await rig.respond("ada", id, "oppose");
    await rig.critique("ada", id, "oppose");
    await rig.deliver();
    const times = ownOf(rig.chat.messages).match(/(until|due by|stale on) .*? UTC/g);
    expect(times).toEqual(["until", "due by", "stale on"].map((words) => `${words} 7 Jan, 12:10 UTC`));
  });

  it("hears of closures only with announceClosures", async () => {
    const rig = await chatRig(start);
    const decide = async (topic) => {
      await rig.respond(
        "ada",
        await rig.post({ topic, protocol: "majority", subscribers: ["ada"] }),
        "align",
      );
      await rig.deliver();
    };
    await decide("Quietly");
    rig.configure({ announceClosures: true });
    await decide("Aloud");
    expect(rig.inChannel("alerts")).toMatchObject([
      { own: expect.stringMatching(/Aloud\n.*closed as majority/), pings: [] },
    ]);
  });

  it("is told of an agent's amendment, and then gives commands for the new revision", async () => {
    const rig = await chatRig(start);
    const id = await rig.deliberate();
    await rig.deliver();
    await rig.ok("lead", "update", { bulletinId: id, action: "amend", body: "Better." });
    await rig.deliver();
    rig.advance(31 * MINUTE);
    await rig.deliver();
    const [, amended, escalated] = rig.inChannel("alerts");
    expect(amended).toMatchObject({
      own: expect.stringMatching(
        /Amended by lead while it waited on you[^]*bo: oppose \(critique, revision 1\)/,
      ),
      quoted: "bo's critique.\ncy's critique.\ncy's reservation\nBetter.",
      pings: [],
    });
    expect(escalated.own).toMatch(/escalated as absent[^]*approve --revision 2[^]*\/bulletin retry/);
    expect(escalated.quoted).toContain("Better.");
  });

  it("shows how the votes fell when the options split them", async () => {
    const rig = await chatRig(start);
    const subscribers = ["ada", "bo", "cy", "di"];
    const id = await rig.post({ protocol: "majority", options: ["Cash", "Card", "Cheque"], subscribers });
    for (const [agent, choice] of Object.entries({ ada: "Cash", bo: "Card", cy: "Card" }))
      await rig.respond(agent, id, "align", { choice });
    await rig.respond("di", id, "oppose");
    await rig.deliver();
    expect(ownOf(rig.inChannel("alerts"))).toContain(
      'Votes by option: "Cash" 1, "Card" 2, "Cheque" 0, none of these 1.',
    );
  });

  it("does not bury the objections under a thousand silent names", async () => {
    const rig = await chatRig(start, { settings: { bulletinBoardChannel: null } });
    const subscribers = Array.from({ length: 1000 }, (_, index) => `agent-${index}`);
    const id = await rig.post({ subscribers });
    for (const agent of subscribers.slice(0, 2)) await rig.respond(agent, id, "oppose");
    await rig.deliver();
    expect(rig.inChannel("alerts")).toMatchObject([{ own: expect.stringContaining("and 990 more") }]);
  });

  it("puts an objection before the reasons why others were not heard", async () => {
    const agents = { ada: {}, bo: { command: ["bo"] }, cy: { command: ["cy"] } };
    const rig = await chatRig(start, { settings: { bulletinBoardChannel: null, agents } });
    await rig.ok("operator", "pause");
    const id = await rig.post({ protocol: "majority" }, "operator");
    await rig.respond("ada", id, "oppose");
    rig.advance(31 * MINUTE);
    await rig.deliver();
    expect(ownOf(rig.inChannel("alerts"))).toMatch(/ada: oppose[^]*Not heard from bo, cy/);
  });

  it("pings nobody for an escalation that was settled while chat was down", async () => {
    const rig = await chatRig(start);
    const id = await rig.deliberate();
    await rig.ok("operator", "rule", { bulletinId: id, verdict: "reject", reason: "No." });
    await rig.deliver();
    expect(rig.inChannel("alerts")).toMatchObject([
      { own: expect.stringContaining("has since moved on"), pings: [] },
    ]);
    expect(ownOf(rig.inChannel("alerts"))).not.toContain("/bulletin rule");
  });

  it("quotes a late objection to an operator's post, even one that is not standing", async () => {
    const rig = await chatRig(start);
    const id = await rig.post({ protocol: "majority", subscribers: ["ada"] }, "operator");
    await rig.ok("operator", "update", { bulletinId: id, action: "amend", body: "Better." });
    await rig.respond("ada", id, "align", { revision: 2 });
    await rig.respond("ada", id, "oppose", { revision: 1 });
    await rig.deliver();
    expect(rig.inChannel("alerts")).toMatchObject([{ quoted: "ada says oppose", pings: [] }]);
  });

  it("tells of the daily limit on wakes", async () => {
    const rig = await chatRig(start);
    await rig.board.store.write((tx) => hasWakeBudget(tx, { ...rig.board.settings(), maxWakesPerDay: 0 }));
    await rig.deliver();
    expect(ownOf(rig.inChannel("alerts"))).toContain("maxWakesPerDay");
  });

  it("names every objector among many, and says what it cut", async () => {
    const rig = await chatRig(start, { settings: { bulletinBoardChannel: null, dissentThreshold: 100 } });
    const subscribers = Array.from({ length: 60 }, (_, index) => `agent-${index}`);
    const id = await rig.post({ protocol: "consensus", subscribers });
    for (const act of [rig.respond, rig.critique]) {
      for (const agent of subscribers) await act(agent, id, "oppose", { response: LONG.slice(0, 1000) });
    }
    await rig.deliver();
    const own = ownOf(rig.inChannel("alerts"));
    expect([...new Set(own.match(/agent-\d+(?=: oppose)/g))].toSorted()).toEqual(subscribers.toSorted());
    expect(own).toMatch(new RegExp(`cut short[^]*/bulletin show ${id}`));
    expect(rig.inChannel("alerts").length).toBeLessThan(10);
  });

  it("finishes a long alert as it began, though the bulletin changes half-way", async () => {
    const rig = await chatRig(start, { settings: { bulletinBoardChannel: null } });
    const id = await rig.post({ protocol: "majority", subscribers: ["ada", "bo"] });
    const response = Array.from({ length: 300 }, (_, row) => `Point number ${row}.`).join("\n");
    await rig.respond("ada", id, "oppose", { response });
    await rig.respond("bo", id, "align");
    rig.chat.fault = () => (rig.chat.messages.length > 0 ? "down" : null);
    await rig.runFor(5000);
    await rig.ok("operator", "rule", { bulletinId: id, verdict: "reject", reason: "No." });
    rig.chat.fault = ({ method }) => (method === "PATCH" ? "down" : null);
    await rig.runFor(60_000);
    const [_excerpt, ...quoted] = linesOf(quotedOf(rig.inChannel("alerts")));
    expect(quoted).toEqual([...linesOf(response), "The plan."]);

    const { length } = rig.inChannel("alerts");
    rig.chat.fault = () => null;
    await rig.deliver();
    expect(rig.inChannel("alerts")).toHaveLength(length);
    expect(rig.inChannel("alerts")[0].own).toContain("Rejected by");
    expect(ownOf(rig.inChannel("alerts"))).not.toContain("/bulletin rule");
  });
});

describe("the digest", () => {
  it("is not sent on a quiet day", async () => {
    const rig = await chatRig(start);
    await rig.post({ protocol: "fyi" });
    await passDays(rig, 3);
    expect(rig.inChannel("alerts")).toEqual([]);
  });

  it("comes once a day, from however many workers, with all that waits in each channel", async () => {
    const rig = await chatRig(start);
    rig.configure({ boards: { ops: { escalationChannel: rig.chat.channels.notices } } });
    const ids = [await rig.deliberate(), await rig.deliberate(undefined, { topic: "Second" })];
    const other = await rig.deliberate(undefined, { board: "ops" });
    await passDays(rig, 2);
    await rig.deliver(rig.startWorker());

    const digests = (name) => rig.inChannel(name).filter(({ own }) => own.includes("Daily digest"));
    expect(digests("alerts")).toMatchObject([{ pings: [] }, { pings: [] }]);
    for (const id of ids)
      expect(digests("alerts")[0].own).toContain(`/bulletin rule ${id} reject --revision 1`);
    expect(digests("alerts")[0].own.match(/discord\.com\/channels/g)).toHaveLength(2);
    expect(digests("alerts")[0].quoted).toContain("bo's critique.");
    expect([ownOf(digests("alerts")).includes(other), ownOf(digests("notices")).includes(other)]).toEqual([
      false,
      true,
    ]);
  });

  it("comes once after days of outage", async () => {
    const rig = await chatRig(start);
    await rig.deliberate();
    await rig.deliver();
    rig.chat.fault = () => "down";
    for (let day = 0; day < 3; day += 1) {
      rig.advance(DAY);
      await rig.runFor(0);
    }
    rig.chat.fault = () => null;
    await rig.deliver();
    expect(ownOf(rig.inChannel("alerts")).match(/Daily digest/g)).toHaveLength(1);
  });
});

describe("closedNotify", () => {
  const all = async (act, id, positions) => {
    for (const [index, agent] of ["ada", "bo", "cy", "dee"].entries())
      await act(agent, id, positions[index] ?? "align");
  };
  const both = async (rig, id, positions = []) => {
    await all(rig.respond, id, []);
    await all(rig.critique, id, positions);
  };
  const update = (rig, bulletinId, action) => rig.ok("lead", "update", { bulletinId, action });

  it.each([
    ["consensus", "consensus", both],
    ["advised", "advisory", both],
    [
      "conditional",
      "consensus",
      (rig, id) => both(rig, id, ["partial"]).then(() => update(rig, id, "accept")),
    ],
    ["majority", "majority", (rig, id) => all(rig.respond, id, [])],
    ["rejected", "majority", (rig, id) => all(rig.respond, id, Array(4).fill("oppose"))],
    ["withdrawn", "advisory", (rig, id) => update(rig, id, "withdraw")],
    [
      "manual",
      "advisory",
      (rig, id) => rig.ok("operator", "rule", { bulletinId: id, verdict: "approve", reason: "Yes." }),
    ],
    ["stale", "fyi", (rig) => rig.advance(DAY)],
  ])("gets the outcome %s", async (resolution, protocol, close) => {
    const rig = await chatRig(start, { settings: { bulletinBoardChannel: null, escalationChannel: null } });
    const closedNotify = `channel:${rig.chat.channels.notices}`;
    const id = await rig.post({
      protocol,
      subscribers: ["ada", "bo", "cy", "dee"],
      closedNotify,
      timeout: "1d",
    });
    await close(rig, id);
    await rig.deliver();
    const state = resolution === "manual" ? "manual (ruled: approved)" : resolution;
    expect(rig.chat.messages).toMatchObject([
      { channel: rig.chat.channels.notices, own: expect.stringContaining(`${id} closed as ${state}.`) },
    ]);
    if (resolution === "advised") expect(rig.chat.messages[0].quoted).toContain("dee says align");
  });

  it("cannot be aimed at another part of the platform's API", async () => {
    const rig = await chatRig(start, { settings: { bulletinBoardChannel: null } });
    await update(rig, await rig.post({ closedNotify: "channel:1/../../users/@me" }), "withdraw");
    await rig.deliver();
    expect(await rig.rows("dead")).toMatchObject([
      { last_error: expect.stringContaining("Check closedNotify") },
    ]);
    expect(rig.chat.requests).toEqual([]);
  });
});
