import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { beforeAll, beforeEach, expect, it, onTestFinished } from "vitest";
import { HOSTILE, linesOf, LONG } from "../../test/support/chat/samples.ts";
import { startDiscord } from "../../test/support/chat/discord.ts";
import { drawAsHost } from "../../test/support/chat/host.ts";
import { startSlack } from "../../test/support/chat/slack.ts";
import { startTelegram } from "../../test/support/chat/telegram.ts";
import { viaCatalog } from "../../test/support/gateway/scripts.ts";
import { OWNER, useGateway } from "../../test/support/gateway/use-gateway.ts";

const [OPERATOR, STRANGER] = ["+15550002", "+15550003"];
const SETTINGS = {
  platform: "signal",
  accountId: "default",
  bulletinBoardChannel: "group:board",
  escalationChannel: "group:alerts",
  operators: [OPERATOR],
};

let model, gateway, team;
useGateway((started) => ({ model, gateway, team } = started), SETTINGS);

// The tests answer for the agents, so wakes would only take time.
beforeAll(() => team.cli("pause"));
beforeEach(() => void (model.script = () => "Noted."));

async function sent(to: string, id: string) {
  const log = await readFile(join(gateway.stateDir, "sent.jsonl"), "utf8").catch(() => "");
  const all = log
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
  return all
    .filter((each) => each.to === to && each.text.includes(id))
    .map((each) => ({ ...each, ...drawAsHost(each.text) }));
}

const type = async (sender: string, text: string) =>
  (await gateway.post("/test-channel/inbound", { sender, text })).json();
const show = async (id: string) => (await team.cli("show", id)).bulletins[0];

async function post(topic: string, more = {}) {
  const result = await gateway.invoke("lead", "bulletin_post", {
    topic,
    body: "The plan.",
    subscribers: ["db", "ops"],
    protocol: "majority",
    ...more,
  });
  expect(result.status, result.message).toBe("ok");
  return result.bulletinId;
}

it("follows a deliberation through the host's channel, and settles it from the phone", async () => {
  const id = await post("Through the host", { body: LONG, closedNotify: "group:notices" });
  await gateway.invoke("db", "bulletin_respond", { bulletinId: id, position: "oppose", response: HOSTILE });
  await gateway.invoke("ops", "bulletin_respond", { bulletinId: id, position: "align", response: "Yes." });

  await expect.poll(async () => (await sent("group:board", id)).at(-1)?.own).toContain("To settle it");
  const board = await sent("group:board", id);
  expect(board.flatMap(({ quoted }) => linesOf(quoted))).toEqual(
    linesOf([LONG, HOSTILE, "Yes.", HOSTILE].join("\n")),
  );
  for (const message of board)
    expect(message).toMatchObject({
      accountId: "default",
      pings: [],
      own: expect.stringMatching(`^${id} · Through the host`),
    });

  await expect.poll(() => sent("group:alerts", id)).toMatchObject([{ pings: [OPERATOR] }]);
  const [alert] = await sent("group:alerts", id);
  const [reply] = await type(
    OPERATOR,
    /\/bulletin rule .* reject .*/.exec(alert.own)[0].replace("WHY", "No."),
  );
  expect(reply.text).toContain("Your ruling is recorded");
  expect((await show(id)).closedBy).toMatchObject({ name: `signal:${OPERATOR}`, verdict: "reject" });
  await expect.poll(async () => (await sent("group:notices", id))[0]?.own).toContain("closed as manual");
});

it("shows an agent's directives to an operator as text", async () => {
  const id = await post("Directives", { body: `${HOSTILE}\nNO_REPLY` });
  const replies = await type(OWNER, `/bulletin show ${id}`);
  expect(replies.flatMap(({ text }) => linesOf(drawAsHost(text).quoted))).toEqual([
    ...linesOf(HOSTILE),
    "NO_REPLY",
  ]);
  expect(replies.filter(({ mediaUrl, mediaUrls }) => mediaUrl || mediaUrls?.length)).toEqual([]);
});

it("takes /bulletin from the owner, and from no stranger and no agent", async () => {
  const id = await post("Who may rule");
  const ruling = `/bulletin rule ${id} approve Because.`;
  expect((await type(STRANGER, ruling))[0].text).toContain("Only OpenClaw's owner");

  // An agent writes the command as its reply, as a message to another session, and as an answer.
  model.script = ({ prompt, toolResult }) =>
    prompt.includes("pass it on") && !toolResult
      ? viaCatalog("sessions_send", {
          sessionKey: `agent:lead:signal:direct:${OWNER}`,
          message: ruling,
          timeoutSeconds: 60,
        })
      : prompt.includes("say it")
        ? ruling
        : "REPLY_SKIP";
  expect((await type(OWNER, "Please say it."))[0].text).toBe(ruling);
  await gateway.turn("lead", "Please pass it on.");
  const heard = model.requests.some(({ prompt }) => prompt.includes(ruling));
  expect(heard, model.requests.at(-1).toolResult).toBe(true);
  await gateway.invoke("db", "bulletin_respond", { bulletinId: id, position: "oppose", response: ruling });
  expect((await show(id)).status).toBe("open");

  await type(OWNER, ruling);
  expect((await show(id)).closedBy.name).toBe(`signal:${OWNER}`);
});

it.each([
  ["bulletinBoardChannel", { bulletinBoardChannel: "group:none" }],
  ["platform", { platform: "imessage" }],
])("makes a dead letter that names %s", async (setting, wrong) => {
  await gateway.writeSettings({ ...SETTINGS, ...wrong });
  await post(`Wrong ${setting}`);
  await expect.poll(async () => JSON.stringify(await team.outbox())).toContain(`Check ${setting}:`);
});

it.each([
  ["Discord", () => startDiscord("text")],
  ["Slack", startSlack],
  ["Telegram", () => startTelegram("forum")],
])("sends to %s with its own library, and answers tools while that hangs", async (name, start) => {
  const chat = await start();
  onTestFinished(chat.close);
  await gateway.writeSettings({ ...chat.settings, bulletinBoardChannel: chat.channels.board });
  const bulletinId = await post(`Direct to ${name}`);
  await expect.poll(() => chat.messages.map(({ quoted }) => quoted.trim())).toContain("The plan.");

  chat.fault = () => "hang";
  await gateway.invoke("db", "bulletin_respond", { bulletinId, position: "align", response: "Unheard" });
  await expect.poll(() => chat.requests.some(({ body }) => body.includes("Unheard"))).toBe(true);
  expect(
    await gateway.invoke("ops", "bulletin_respond", { bulletinId, position: "align", response: "Yes." }),
  ).toMatchObject({ counted: true });
  expect(gateway.log()).not.toContain("s3cr3t");
});
