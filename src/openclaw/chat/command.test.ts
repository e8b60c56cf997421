import { describe, expect, it } from "vitest";
import { answerCommand } from "./command.ts";
import { chatRig, ownOf } from "../../../test/support/chat/rig.ts";
import { HOSTILE, linesOf, LONG } from "../../../test/support/chat/samples.ts";
import { startDiscord } from "../../../test/support/chat/discord.ts";
import { drawAsHost } from "../../../test/support/chat/host.ts";
import { startSlack } from "../../../test/support/chat/slack.ts";
import { startTelegram } from "../../../test/support/chat/telegram.ts";

async function setUp(start = () => startDiscord("text")) {
  const rig = await chatRig(start);
  async function type(commandBody: string, { isOwner = false, ...context } = {}) {
    const args = commandBody.replace("/bulletin", "").trim().slice(0, 4096);
    const sender = { channel: rig.chat.settings.platform, senderId: rig.chat.operator };
    const text = await answerCommand(rig.board, { ...sender, commandBody, args, ...context }, isOwner);
    return { text, ...drawAsHost(text) };
  }
  return { ...rig, type };
}

it("remembers a ruling, and writes, lists and ends house rules", async () => {
  const rig = await setUp();
  await rig.type(`/bulletin rule ${await rig.post()} reject Never on Fridays. --remember`);
  await rig.type("/bulletin remember Mind the tests.");
  expect((await rig.type("/bulletin remember")).text).toMatch(/Never on Fridays[^]*Mind the tests/);
  await rig.type("/bulletin forget 1");
  expect((await rig.ok("operator", "remember")).houseRules).toMatchObject([{ text: "Mind the tests." }]);
});

describe("who may use it", () => {
  it("takes the owner and a listed operator, and records who ruled", async () => {
    const rig = await setUp();
    const [first, second] = [await rig.post(), await rig.post({ topic: "Second" })];
    await rig.type(`/bulletin rule ${first} approve Fine.`);
    await rig.type(`/bulletin rule ${second} reject No.`, {
      isOwner: true,
      channel: "signal",
      senderId: "+15550009",
    });
    expect((await rig.show(first)).closedBy).toEqual({
      name: `discord:${rig.chat.operator}`,
      verdict: "approve",
      note: "Fine.",
    });
    expect((await rig.show(second)).closedBy.name).toBe("signal:+15550009");
  });

  it.each([{ senderId: "99" }, { senderId: undefined }, { channel: "telegram" }])(
    "refuses %o, reads included",
    async (sender) => {
      const rig = await setUp();
      const id = await rig.post();
      for (const act of [`rule ${id} approve Yes`, `show ${id}`, "list"]) {
        expect((await rig.type(`/bulletin ${act}`, sender)).quoted).toMatch(
          /^Only OpenClaw's owner and the operators/,
        );
      }
      expect((await rig.show(id)).status).toBe("open");
    },
  );
});

describe("inside a thread", () => {
  it.each([
    [
      "Discord",
      () => startDiscord("forum"),
      (_channel, id) => ({ from: `discord:channel:${id}`, messageThreadId: id }),
    ],
    ["Slack", startSlack, (channel, id) => ({ to: `channel:${channel}`, messageThreadId: id })],
    [
      "Telegram",
      () => startTelegram("forum"),
      (channel, id) => ({ to: `telegram:${channel}`, messageThreadId: Number(id) }),
    ],
  ])("needs no id on %s", async (_, start, placeOf) => {
    const rig = await setUp(start);
    const [other, id] = [await rig.post(), await rig.post({ topic: "Mine" })];
    await rig.deliver();
    const { channel, thread } = rig.chat.messages.find(({ own }) => own.includes("Mine"));
    const place = placeOf(channel, thread);
    expect((await rig.type("/bulletin", place)).own).toContain(`${id} · Mine`);
    expect((await rig.type("/bulletin withdraw blt-1 wrong id", place)).own).toContain("Not done");
    await rig.type(`/bulletin withdraw ${other} by its id`, place);
    await rig.type("/bulletin rule reject Too costly.", place);
    expect([(await rig.show(other)).closedBy.note, (await rig.show(id)).closedBy.note]).toEqual([
      "by its id",
      "Too costly.",
    ]);
  });

  it("does not mistake a topic of the same number in another Telegram group", async () => {
    const rig = await setUp(() => startTelegram("forum"));
    await rig.post();
    await rig.deliver();
    const place = { to: `telegram:${rig.chat.channels.group}`, messageThreadId: rig.chat.messages[0].thread };
    expect((await rig.type("/bulletin rule approve Yes", place)).quoted).toContain("Name the bulletin");
  });
});

it("does every operator's act, as a phone types it", async () => {
  const rig = await setUp();
  const done = async (typed) => {
    const reply = await rig.type(`/bulletin ${typed}`);
    expect(reply.own, reply.text).not.toContain("Not done");
    return reply;
  };
  const { own } = await done(
    "Post —topic Move to Postgres? —body “It's time. Use --force”\n—subscribers ada, bo —protocol Consensus —round-timeout 2h —urgent",
  );
  const [id] = /blt-\d+/.exec(own);
  expect(await rig.show(id)).toMatchObject({
    topic: "Move to Postgres?",
    body: "It's time. Use --force",
    subscribers: ["ada", "bo"],
    protocol: "consensus",
    urgent: true,
  });

  const tail = id.slice(-4);
  await done(`subscribe ${tail} cy, dee`);
  await done(`unsubscribe ${tail} bo,dee`);
  await done(`amend ${tail} --body First line.\nSecond — with a dash.`);
  await done(`retry ${tail}`);
  expect(await rig.show(id)).toMatchObject({
    subscribers: ["ada", "cy"],
    revision: 2,
    body: "First line.\nSecond — with a dash.",
  });

  await rig.respond("ada", id, "partial", { revision: 2 });
  expect((await rig.type(`/bulletin rule ${tail} approve Unread.`)).own).toContain("Not done");
  await done(`rule ${tail} approve --revision 2 --with-conditions If ada is heard.`);
  await done(`fulfill ${tail} c1 She was.`);
  expect(await rig.show(id)).toMatchObject({ approved: true, conditions: [{ note: "She was." }] });

  await done("pause");
  expect((await rig.ok("operator", "outbox")).paused).toBe(true);
  await done("resume");
  expect((await rig.ok("operator", "outbox")).paused).toBe(false);
  expect((await done("search postgres")).own).toContain(id);
  expect((await done("help")).own).toContain("/bulletin fulfill ID CONDITION NOTE");
});

it("settles a bulletin with each command that its alert gave, whatever the options say", async () => {
  const options = ["Plain one", 'x" --with-conditions --reason "y', "#1"];
  const rig = await setUp();
  for (const [index, option] of options.entries()) {
    const id = await rig.post({ topic: `Round ${index}`, options });
    rig.advance(31 * 60_000);
    await rig.deliver();
    const commands = rig
      .inChannel("alerts")
      .at(-1)
      .own.match(/\/bulletin rule .* approve .*/g);
    await rig.type(commands[index].replace("WHY", "It is best."));
    expect(await rig.show(id)).toMatchObject({
      approved: true,
      choice: option,
      closedBy: { note: "It is best." },
    });
  }
});

it("accepts reservations with the command that an operator's own post brings", async () => {
  const rig = await setUp();
  const subscribers = ["ada", "bo", "cy", "dee"];
  const id = await rig.post({ protocol: "consensus", subscribers }, "operator");
  for (const act of [rig.respond, rig.critique]) {
    for (const agent of subscribers) await act(agent, id, agent === "ada" ? "partial" : "align");
  }
  await rig.deliver();
  await rig.type(/\/bulletin accept .*/.exec(ownOf(rig.inChannel("alerts")))[0]);
  expect((await rig.show(id)).resolution).toBe("conditional");
});

it("lists dead letters and resends them", async () => {
  const rig = await setUp();
  rig.chat.revoked = true;
  await rig.post();
  await rig.deliver();
  expect((await rig.type("/bulletin outbox")).quoted).toContain("Check botToken");
  await rig.type("/bulletin resend --all");
  expect(await rig.rows("dead")).toEqual([]);
});

it("shows everything, page by page, as text", async () => {
  const rig = await setUp();
  const id = await rig.post({ body: HOSTILE });
  await rig.respond("ada", id, "align", { response: LONG });
  const replies = [];
  for (
    let next = `/bulletin show ${id}`;
    next;
    next = /\/bulletin show .* --page \d+/.exec(replies.at(-1).own)?.[0]
  ) {
    replies.push(await rig.type(next));
  }
  expect(replies.flatMap(({ quoted }) => linesOf(quoted))).toEqual(linesOf(`${HOSTILE}\n${LONG}`));
  expect(replies.flatMap(({ pings }) => pings)).toEqual([]);
  expect(replies[0].text).not.toMatch(/MEDIA:|NO_REPLY/);
});

it("lists page by page", async () => {
  const rig = await setUp();
  const ids = [await rig.post({ topic: "a" }), await rig.post({ topic: "b" })];
  const first = await rig.type("/bulletin list all --limit 1");
  const second = await rig.type(/\/bulletin list .*/.exec(first.own)[0]);
  expect([first, second].map(({ own }) => own.match(/blt-\d+/g))).toEqual([[ids[1]], [ids[0]]]);
});

it.each([
  ["rul ID approve x", "Try /bulletin rule."],
  ["constructor", "is not something that /bulletin does"],
  ["rule ID approve fine --with-condition", "--with-condition is not a flag here"],
  ["rule ID approve --with-conditions=no fine", "takes no value"],
  ["rule ID approve --revision --reason x", "--revision needs a value"],
  ["rule ID approve --reason a --reason b", "given twice"],
  ["rule ID approve stray --reason b", '"stray" has no place'],
  ["rule ID approve", "reason is required"],
  ["rule ID maybe x", "approve, reject"],
  ["rule approve x", "Name the bulletin"],
  ["show ID --page 9", "--page"],
  [`rule ID approve ${"x".repeat(5000)}`, "only 4096 characters"],
])("refuses %#, with the cause, and changes nothing", async (typed, cause) => {
  const rig = await setUp();
  const id = await rig.post();
  expect((await rig.type(`/bulletin ${typed.replace("ID", id)}`)).quoted).toContain(cause);
  expect((await rig.show(id)).status).toBe("open");
});
