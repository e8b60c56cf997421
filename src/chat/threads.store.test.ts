import { describe, expect, it } from "vitest";
import { chatRig, ownOf, quotedOf } from "../../test/support/chat/rig.ts";
import { linesOf } from "../../test/support/chat/samples.ts";
import { startDiscord } from "../../test/support/chat/discord.ts";
import { startHostChannel } from "../../test/support/chat/host.ts";
import { THREADED } from "../../test/support/chat/index.ts";
import { startTelegram } from "../../test/support/chat/telegram.ts";

const threadsOf = (rig) => [...new Set(rig.inChannel("board").map(({ thread }) => thread))];

async function withThread(start) {
  const rig = await chatRig(start);
  const id = await rig.post({ body: "The question." });
  await rig.respond("ada", id, "align");
  await rig.deliver();
  return { rig, id, thread: threadsOf(rig)[0] };
}

const ALL_THREE = ["The question.", "ada says align", "bo says oppose"];

describe.each(THREADED)("$name", ({ start }) => {
  it("keeps the state and the tally on the first message", async () => {
    const { rig, id } = await withThread(start);
    const card = () => linesOf(rig.inChannel("board")[0].own);
    expect(card()).toEqual([
      `${id} · Ship it?`,
      "⏳ Discussion, until 7 Jan, 12:30 UTC",
      "1 of 3 answered · ✅ 1 align",
      "Waiting for bo, cy",
      "protocol advisory · from lead",
    ]);
    await rig.ok("lead", "update", { bulletinId: id, action: "withdraw" });
    await rig.deliver();
    expect(card()[1]).toBe("⚪ Withdrawn");
  });

  it("gives bulletins that are posted together a thread each, within the platform's pace", async () => {
    const rig = await chatRig(start);
    for (let count = 0; count < 12; count += 1)
      await rig.post({ topic: `${count} ${"é".repeat(290)}`, body: `Body ${count}` });
    await rig.deliver();
    const bodies = threadsOf(rig).map((id) =>
      linesOf(quotedOf(rig.inChannel("board").filter(({ thread }) => thread === id))),
    );
    expect(bodies.toSorted()).toEqual(Array.from({ length: 12 }, (_, count) => [`Body ${count}`]).toSorted());
    // Discord's pace is learnt from its first replies.
    if (rig.chat.settings.platform !== "discord") expect(rig.chat.overruns).toBe(0);
  });

  it("links an alert to its thread, even when both waited out an outage", async () => {
    const rig = await chatRig(start);
    rig.chat.fault = () => "down";
    await rig.deliberate(() => rig.runFor(60_000));
    rig.chat.fault = () => null;
    await rig.deliver();
    const [url] = /https:[^\s)]+/.exec(rig.inChannel("alerts")[0].own);
    expect(url.endsWith(rig.inChannel("board")[0].id.replace(".", ""))).toBe(true);
  });

  it("refills a deleted thread from the question on", async () => {
    const { rig, id, thread } = await withThread(start);
    rig.chat.deleteThread(thread);
    await rig.respond("bo", id, "oppose");
    await rig.deliver();
    expect(linesOf(quotedOf(rig.inChannel("board")))).toEqual(ALL_THREE);
    expect(threadsOf(rig)).toEqual([expect.any(String)]);
  });

  it("says so when the platform refuses one text, and goes on", async () => {
    const rig = await chatRig(start);
    rig.chat.banned = "bo's";
    await rig.deliberate();
    await rig.deliver();
    const shown = rig.inChannel("board");
    expect(ownOf(shown)).toMatch(/bo: oppose \(response\)\n.*could not be shown[^]*escalated as opposed/);
    expect(quotedOf(shown)).toContain("cy's critique.");
    expect(rig.inChannel("alerts")).toMatchObject([
      { pings: [rig.chat.operator], own: expect.stringContaining("/bulletin rule") },
    ]);
  });

  it("moves to the new channel when the setting changes", async () => {
    const { rig, id } = await withThread(start);
    rig.configure({ bulletinBoardChannel: `channel:${rig.chat.channels.notices}` });
    await rig.respond("bo", id, "oppose");
    await rig.deliver();
    expect(linesOf(quotedOf(rig.inChannel("notices")))).toEqual(ALL_THREE);
  });
});

describe.each([
  ["a Discord thread", () => startDiscord("text")],
  ["a Discord forum post", () => startDiscord("forum")],
  ["a Telegram topic", () => startTelegram("forum")],
])("%s", (_, start) => {
  it("is reopened when it was archived", async () => {
    const { rig, id, thread } = await withThread(start);
    rig.chat.archiveThread(thread);
    await rig.respond("bo", id, "oppose");
    await rig.deliver();
    expect(linesOf(quotedOf(rig.inChannel("board")))).toEqual(ALL_THREE);
    expect(threadsOf(rig)).toEqual([thread]);
  });
});

it.each(THREADED.slice(0, 3))("replaces a locked thread on $name", async ({ start }) => {
  const { rig, id, thread } = await withThread(start);
  rig.chat.lockThread(thread);
  await rig.respond("bo", id, "oppose");
  await rig.deliver();
  expect(linesOf(quotedOf(rig.inChannel("board").filter((message) => message.thread !== thread)))).toEqual(
    ALL_THREE,
  );
});

it("goes on in a Discord thread whose first message was deleted", async () => {
  const { rig, id, thread } = await withThread(() => startDiscord("text"));
  rig.chat.remove((message) => message.id === thread);
  await rig.respond("bo", id, "oppose");
  await rig.deliver();
  expect(linesOf(quotedOf(rig.inChannel("board")))).toEqual(ALL_THREE);
  expect(await rig.rows("dead")).toEqual([]);
});

it("goes on in an imported thread without repeating what is in it", async () => {
  const { rig, id, thread } = await withThread(() => startDiscord("text"));
  await rig.board.store.write(async ({ db }) => {
    await db.deleteFrom("outbox").execute();
    await db.updateTable("threads").set({ channel: null, state: "{}" }).execute();
  });
  const card = { ...rig.inChannel("board")[0] };
  rig.advance(60_000);
  await rig.respond("bo", id, "oppose");
  await rig.deliver();
  expect(linesOf(quotedOf(rig.inChannel("board")))).toEqual(ALL_THREE);
  expect([threadsOf(rig), rig.inChannel("board")[0]]).toEqual([[thread], card]);
});

it("sends alerts to one topic of a Telegram group", async () => {
  const { rig, thread } = await withThread(() => startTelegram("forum"));
  rig.configure({ escalationChannel: `${rig.chat.channels.board}:topic:${thread}` });
  await rig.deliberate(undefined, { topic: "Another" });
  await rig.deliver();
  expect(rig.chat.messages.filter(({ pings }) => pings.length > 0)).toMatchObject([{ thread }]);
});

it("shows each step as it was, however late it is sent", async () => {
  const rig = await chatRig(() => startDiscord("text"));
  const id = await rig.post({ protocol: "majority", body: "First text.", options: ["Red", "Blue"] });
  await rig.respond("ada", id, "oppose");
  rig.advance(31 * 60_000);
  await rig.ok("operator", "unsubscribe", { bulletinId: id, subscribers: ["cy"] });
  await rig.ok("operator", "update", { bulletinId: id, action: "subscribe", subscribers: ["dee"] });
  await rig.ok("lead", "update", { bulletinId: id, action: "amend", body: "Second text.", note: "For ada." });
  await rig.respond("bo", id, "align", { revision: 1, choice: "Red" });
  for (const agent of ["ada", "dee"]) await rig.respond(agent, id, "align", { revision: 2, choice: "Blue" });
  await rig.deliver();

  const shown = rig.inChannel("board").slice(1);
  expect(shown.map(({ own }) => own.split("\n")[0])).toEqual([
    "📋 lead asks",
    "⛔ ada: oppose (response)",
    `🚨 ${id} escalated as absent. 1 of 3 answered; silent: bo, cy.`,
    "👥 The roster was changed by an operator",
    "👥 The roster was changed by an operator",
    "🔁 The discussion round reopened by an operator",
    "✏️ Amended to revision 2 by lead",
    '✅ bo: align for "Red" (response, late)',
    '✅ ada: align for "Blue" (response, revision 2)',
    '✅ dee: align for "Blue" (response, revision 2)',
    `✅ ${id} closed as majority. 2 of 3 answered; silent: bo.`,
  ]);
  expect(shown[0]).toMatchObject({
    quoted: "First text.\n#1 Red\n#2 Blue",
    own: expect.stringContaining("to ada, bo, cy"),
  });
  expect(shown[2].own).toContain('--revision 1 --choice "Blue"');
  expect(shown[6].quoted).toContain("For ada.\nSecond text.");
});

describe("a flat platform", () => {
  const start = () => startHostChannel("signal");

  it("tells a unanimous consensus of three in three messages, each under the id and topic", async () => {
    const rig = await chatRig(start);
    const id = await rig.post({ protocol: "consensus" });
    for (const act of [rig.respond, rig.critique]) {
      for (const agent of ["ada", "bo", "cy"]) {
        await rig.deliver();
        await act(agent, id, "align");
      }
    }
    await rig.deliver();
    expect(rig.inChannel("board").map(({ own }) => own.split("\n")[0])).toEqual(
      Array(3).fill(`${id} · Ship it?`),
    );
    expect(linesOf(quotedOf(rig.inChannel("board")))).toHaveLength(7);
    expect(ownOf(rig.inChannel("board").slice(2))).toContain("closed as consensus");
  });

  it("sends an objection at once, and any answer to a notice", async () => {
    const { rig, id } = await withThread(start);
    await rig.respond("bo", id, "oppose");
    await rig.deliver();
    expect(linesOf(quotedOf(rig.inChannel("board")))).toEqual(ALL_THREE);
    const notice = await rig.post({ protocol: "fyi" });
    await rig.deliver();
    await rig.respond("cy", notice, "align");
    await rig.deliver();
    expect(rig.inChannel("board").at(-1).quoted).toBe("cy says align");
  });

  it("takes channel:<id> for the bare id", async () => {
    const rig = await chatRig(start);
    const bulletinId = await rig.post({ closedNotify: `channel:${rig.chat.channels.notices}` });
    await rig.ok("lead", "update", { bulletinId, action: "withdraw" });
    await rig.deliver();
    expect(ownOf(rig.inChannel("notices"))).toContain("closed as withdrawn");
  });

  it("is left to the gateway by a process that has no host", async () => {
    const rig = await chatRig(async () => ({ ...(await start()), host: undefined }));
    await rig.post();
    await rig.runFor(60_000);
    expect(await rig.rows("pending")).toMatchObject([{ attempts: 0 }]);
  });
});

it.each(["forum", "group"])("in a Telegram %s, only the escalation channel makes a sound", async (kind) => {
  const rig = await chatRig(() => startTelegram(kind));
  const id = await rig.post({ protocol: "majority", subscribers: ["ada", "bo"] });
  await rig.respond("ada", id, "align");
  await rig.respond("bo", id, "oppose");
  await rig.deliver();
  expect(rig.inChannel("board")).not.toEqual([]);
  expect([...rig.chat.rang]).toEqual([rig.chat.channels.alerts]);
});
