import { describe, expect, it } from "vitest";
import { answerTap, TAP_REASON } from "./buttons/tap.ts";
import { DAY_MS, MINUTE_MS } from "../core/policy.ts";
import { loadShownAlerts } from "../store/chat-messages.ts";
import { recordWorker } from "../store/workers.ts";
import { chatRig, ownOf, quotedOf } from "../../test/support/chat/rig.ts";
import { LONG } from "../../test/support/chat/samples.ts";
import { startDiscord } from "../../test/support/chat/discord.ts";
import { EVERY_WAY } from "../../test/support/chat/index.ts";
import { startSlack } from "../../test/support/chat/slack.ts";
import { startTelegram } from "../../test/support/chat/telegram.ts";
import { holdCall } from "../guards/hold-call.ts";

const discord = () => startDiscord("text");

async function setUp(start, options = {}) {
  const rig = await chatRig(start, { buttons: true, settings: { bulletinBoardChannel: null }, ...options });
  const { platform } = rig.chat.settings;
  const alerts = () => rig.inChannel("alerts");
  const buttons = () => alerts().flatMap((message) => message.buttons ?? []);
  return {
    ...rig,
    alerts,
    buttons,
    operatorName: `${platform}:${rig.chat.operator}`,
    labels: () => buttons().map(({ label }) => label),
    find: (label: string) => buttons().find((button) => button.label.startsWith(label)),
    tap: ({ data }, senderId = rig.chat.operator, from = platform) =>
      answerTap(rig.board, { platform: from, senderId, data: data.replace("occomp:cid=", "") }),
    /** Nobody answers, so it escalates as absent. */
    async escalate(args = {}) {
      const id = await rig.post(args);
      await this.lapse();
      return id;
    },
    async lapse() {
      rig.advance(31 * MINUTE_MS);
      await rig.deliver();
    },
  };
}

describe.each([
  ["Discord", discord],
  ["Slack", startSlack],
  ["Telegram", () => startTelegram("group")],
])("buttons on %s", (_name, start) => {
  it("rule once as the operator, and the alert then says who did", async () => {
    const rig = await setUp(start);
    const id = await rig.deliberate();
    await rig.deliver();
    expect(rig.labels()).toEqual(["Approve", "Approve with conditions", "Reject"]);
    const [button, reject] = [rig.find("Approve with"), rig.find("Reject")];

    expect(await rig.tap(button, "999")).toContain("Only the operators");
    expect(await rig.tap(button, rig.chat.operator, "signal")).toContain("Only the operators");
    expect((await rig.show(id)).status).toBe("open");

    await Promise.all([rig.tap(button), rig.tap(button)]);
    expect(await rig.tap(reject)).toContain(
      `already closed. Approved with conditions by operator ${rig.operatorName}.`,
    );
    expect(await rig.show(id)).toMatchObject({
      closedBy: { name: rig.operatorName, verdict: "approve", note: TAP_REASON },
      conditions: [{ raisedBy: "cy" }],
    });
    await rig.deliver();
    expect(rig.alerts()).toMatchObject([{ buttons: [] }]);
    expect(rig.alerts()[0].text.split("\n")[1]).toBe(
      `Approved with conditions by operator ${rig.operatorName}`,
    );
    expect(quotedOf(rig.alerts())).toContain("bo's critique.");
    expect(await rig.board.store.read((tx) => loadShownAlerts(tx, null))).toEqual([]);
  });

  it("choose among many long options that start alike", async () => {
    const rig = await setUp(start);
    const options = Array.from({ length: 10 }, (_, index) => `${"🙂 é;=".repeat(30)} ${index}`);
    const voters = options.map((_, index) => `voter${index}`);
    const id = await rig.post({ options, protocol: "majority", subscribers: [...voters, "ada"] });
    for (const [index, voter] of voters.entries())
      await rig.respond(voter, id, "partial", { choice: options[index] });
    await rig.lapse();
    expect(new Set(rig.labels()).size).toBe(22);
    await rig.tap(rig.find("Approve #7:"));
    expect(await rig.show(id)).toMatchObject({ approved: true, choice: options[6] });
  });

  it("go when the text is amended, and one that is tapped too late does nothing", async () => {
    const rig = await setUp(start);
    const id = await rig.escalate();
    const stale = rig.find("Approve");
    await rig.ok("operator", "update", { bulletinId: id, action: "amend", body: "Something else." });
    expect(await rig.tap(stale)).toMatch(/did nothing.* revision 2/);
    await rig.deliver();
    expect(rig.alerts()).toMatchObject([
      { buttons: [], own: expect.stringContaining("Amended to revision 2 by") },
    ]);
    expect((await rig.show(id)).status).toBe("open");
  });

  it("leave a deleted alert deleted", async () => {
    const rig = await setUp(start);
    const id = await rig.escalate();
    rig.chat.remove(() => true);
    await rig.ok("operator", "rule", { bulletinId: id, verdict: "reject", reason: "No." });
    await rig.deliver();
    expect([rig.chat.messages, await rig.rows("dead")]).toEqual([[], []]);
  });

  it.each(["down", "lost", "429"])(
    "go after an edit that fails as %s, from another worker",
    async (fault) => {
      const rig = await setUp(start);
      const id = await rig.escalate();
      await rig.ok("operator", "rule", { bulletinId: id, verdict: "reject", reason: "No." });
      rig.chat.fault = () => fault;
      await rig.runFor(5000);
      expect(await rig.rows("pending")).toHaveLength(1);
      rig.chat.fault = () => null;
      await rig.deliver(rig.startWorker());
      expect(rig.alerts()).toMatchObject([{ buttons: [], own: expect.stringContaining("Rejected by") }]);
      expect(await rig.rows("dead")).toEqual([]);
    },
  );
});

it("refuses a button from an earlier escalation of the same revision", async () => {
  const rig = await setUp(discord);
  const id = await rig.escalate();
  const [approve, retry] = [rig.find("Approve"), rig.find("Retry")];
  const replies = await Promise.all([rig.tap(retry), rig.tap(retry)]);
  expect(replies.filter((reply) => reply.includes("was reopened"))).toHaveLength(1);
  await rig.lapse();
  expect(rig.alerts().map(({ buttons }) => buttons.length)).toEqual([0, 3]);
  expect(rig.alerts()[0].own).toContain(`Retried by operator ${rig.operatorName}`);

  for (const stale of [approve, retry]) expect(await rig.tap(stale)).toContain("has changed");
  expect(await rig.show(id)).toMatchObject({ waitingOn: "operator", revision: 1 });
  expect(await rig.tap(rig.find("Approve"))).toBe(
    `${id} is closed. Approved by operator ${rig.operatorName}.`,
  );
});

it("shows an objection that arrives after the alert, and takes no tap made without it", async () => {
  const rig = await setUp(discord);
  const id = await rig.escalate({ protocol: "consensus" });
  const unaware = rig.find("Approve");
  await rig.respond("bo", id, "oppose", { response: LONG });
  expect(await rig.tap(unaware)).toContain("has changed");
  await rig.deliver();
  expect(rig.alerts().length).toBeGreaterThan(1);
  expect(rig.alerts()[0].text.split("\n")[1]).toContain("bo: oppose");
  expect(rig.alerts().at(-1).buttons).toEqual(rig.buttons());
  await rig.tap(rig.find("Reject"));
  await rig.deliver();
  expect((await rig.show(id)).closedBy.verdict).toBe("reject");
  expect(rig.buttons()).toEqual([]);
});

it("takes the buttons off an alert whose sending was never confirmed", async () => {
  const rig = await setUp(discord);
  const id = await rig.deliberate();
  rig.chat.fault = () => "lost";
  await rig.runFor(0);
  expect(rig.labels()).toContain("Reject");
  await rig.ok("lead", "update", { bulletinId: id, action: "withdraw" });
  rig.chat.fault = () => null;
  await rig.deliver();
  expect(rig.alerts()[0]).toMatchObject({ buttons: [], own: expect.stringContaining("Withdrawn by lead") });
});

it("takes no tap once the escalation has run out, though no worker has noticed", async () => {
  const rig = await setUp(discord);
  const id = await rig.escalate();
  rig.advance(8 * DAY_MS);
  expect(await rig.tap(rig.find("Approve"))).toContain("did nothing");
  await rig.deliver();
  expect((await rig.show(id)).resolution).toBe("stale");
  expect(rig.alerts()[0]).toMatchObject({ buttons: [], own: expect.stringContaining("Closed as stale") });
});

it("accepts the reservations on an operator's own post", async () => {
  const rig = await setUp(discord);
  const post = { topic: "Mine", body: "The plan.", protocol: "consensus" };
  const { bulletinId: id } = await rig.ok("operator", "post", {
    ...post,
    subscribers: ["ada", "bo", "cy", "lead"],
  });
  for (const answer of [rig.respond, rig.critique])
    for (const agent of ["ada", "bo", "cy", "lead"])
      await answer(agent, id, agent === "cy" ? "partial" : "align");
  await rig.deliver();
  await rig.tap(rig.find("Accept"));
  expect((await rig.show(id)).resolution).toBe("conditional");
});

it.each(["bulletin:", "bulletin:77:abc", "bulletin:1:abc", `bulletin:${"9".repeat(40)}:abc`])(
  "does nothing for the data %s",
  async (data) => {
    const rig = await setUp(discord);
    const id = await rig.escalate();
    expect(await rig.tap({ data })).toContain("did nothing");
    expect((await rig.show(id)).status).toBe("open");
  },
);

it("offers buttons outside the gateway only while a gateway says that it gets the taps", async () => {
  const rig = await setUp(discord, { buttons: false });
  const id = await rig.deliberate();
  await rig.deliver();
  expect(rig.buttons()).toEqual([]);
  await rig.ok("operator", "rule", { bulletinId: id, verdict: "approve", reason: "Go." });
  await rig.deliver();
  expect(ownOf(rig.alerts())).toContain("Approved by");

  await rig.deliberate(undefined, { topic: "Second", body: "Another." });
  await rig.board.store.write((tx) =>
    recordWorker(tx, { id: "g", role: "gateway", facts: { buttonObstacle: null } }),
  );
  await rig.deliver();
  expect(rig.labels()).toContain("Approve");
});

it.each([
  ["rule", { verdict: "approve", reason: "WHY" }],
  ["update", { action: "amend", body: "TEXT" }],
  ["update", { action: "contest", note: " TEXT " }],
  ["update", { action: "fulfill", conditionId: "c1", note: "HOW" }],
])("refuses the blank of a pasted command: %s %o", async (operation, args) => {
  const rig = await setUp(discord);
  const bulletinId = await rig.deliberate();
  expect(await rig.call("operator", operation, { bulletinId, ...args })).toMatchObject({
    code: "invalid_argument",
    message: expect.stringContaining("still the placeholder"),
  });
  expect(await rig.show(bulletinId)).toMatchObject({ status: "open", revision: 1 });
});

it.each(EVERY_WAY)("starts an alert with the topic, who objects and why: $name", async ({ start }) => {
  const rig = await setUp(start);
  const id = await rig.post({ topic: "Ship on Friday?", protocol: "majority", subscribers: ["ada", "bo"] });
  await rig.respond("ada", id, "align");
  await rig.respond("bo", id, "oppose", { response: `Nobody is\non call. ${LONG}` });
  await rig.deliver();
  const [first] = rig.alerts();
  expect(first.text.split("\n").slice(0, 3)).toEqual([
    expect.stringContaining("Ship on Friday?"),
    expect.stringContaining("bo: oppose"),
    expect.stringContaining("Nobody is on call."),
  ]);
  expect(first.pings).toEqual([rig.chat.operator]);
});

it("says when a retry can wake nobody", async () => {
  const rig = await setUp(discord);
  await rig.escalate();
  expect(await rig.tap(rig.find("Retry"))).toMatch(/was reopened\. Nothing can wake ada, bo, cy/);
});

it("names the attachments that a tap would approve", async () => {
  const rig = await setUp(discord);
  await rig.escalate({ attachments: [{ name: "drop.sql", text: "DROP TABLE users;" }] });
  expect(ownOf(rig.alerts())).toContain("Attached, and not shown in chat");
  expect(quotedOf(rig.alerts())).toContain('"drop.sql" (17 characters)');
});

it.each(["sent", "edited"])("has no buttons when an earlier part is refused as it is %s", async (when) => {
  const rig = await setUp(discord);
  rig.chat.banned = "darn";
  const id = await rig.post({ protocol: "consensus" });
  if (when === "edited") await rig.lapse();
  await rig.respond("bo", id, "oppose", { response: `The darn backup is missing. ${LONG}` });
  await rig.lapse();
  expect(rig.alerts()[0].own).toContain("could not be shown");
  expect(rig.alerts().at(-1).own).not.toContain("could not be shown");
  expect(rig.buttons()).toEqual([]);
});

it.each([
  [40, ["Approve", "Reject"]],
  [400, ["Reject"]],
])("an alert on a held script of %i lines offers %j", async (lines, labels) => {
  const guards = { sql: { tools: ["query"], subscribers: ["ada"] } };
  const rig = await setUp(discord, { settings: { bulletinBoardChannel: null, guards } });
  const args = { sql: `${"SELECT count(*) FROM orders;\n".repeat(lines)}DROP TABLE orders;` };
  await holdCall(rig.board, { agentId: "lead", tool: "query", args, cwd: "/repo" }, { waitMs: 0 });
  await rig.lapse();
  expect(rig.labels()).toEqual([...labels, "Retry"]);
  rig.advance(DAY_MS);
  await rig.deliver();
  const isWhole = labels.includes("Approve");
  expect(ownOf(rig.alerts())).toContain("Daily digest");
  expect(quotedOf(rig.alerts()).includes("DROP TABLE")).toBe(isWhole);
  expect(/ approve /.test(ownOf(rig.alerts()))).toBe(isWhole);
  expect(ownOf(rig.alerts()).includes("too long to show whole")).toBe(!isWhole);
});
