import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, it } from "vitest";
import { merge } from "../../test/support/gateway/config.ts";
import { startGateway } from "../../test/support/gateway/gateway.ts";
import { openclaw } from "../../test/support/gateway/host.ts";
import { startModel } from "../../test/support/gateway/model.ts";
import pinned from "../../test/support/gateway/host/package.json" with { type: "json" };
import { startDiscordWithTaps } from "../../test/support/gateway/taps/discord.ts";
import { startSlackWithTaps } from "../../test/support/gateway/taps/slack.ts";
import { startTelegramWithTaps } from "../../test/support/gateway/taps/telegram.ts";

// OpenClaw's own Discord, Slack and Telegram plugins run here. Only the services are stand-ins. Each
// channel admits everyone, so it is the board that turns a stranger away.

let model;
let gateway;
let services;

beforeAll(async () => {
  model = await startModel(() => "Noted.");
  services = {
    discord: await startDiscordWithTaps(),
    slack: await startSlackWithTaps(),
    telegram: await startTelegramWithTaps(),
  };
  const all = Object.entries(services);
  const env = Object.assign({}, ...all.map(([, service]) => service.env));
  const config = {
    channels: Object.fromEntries(all.map(([name, { channel }]) => [name, { enabled: true, ...channel }])),
    bindings: all.map(([channel]) => ({ agentId: "lead", match: { channel } })),
    plugins: { allow: ["bulletin-tools", "memory-core", ...Object.keys(services)] },
  };
  gateway = await startGateway({
    model,
    agents: ["lead", "db", "ops"],
    env,
    // The host lets a channel plugin keep state only if it installed that plugin from the registry itself.
    async prepare({ stateDir }) {
      for (const name of ["discord", "slack"]) {
        const spec = `@openclaw/${name}@${pinned.dependencies.openclaw}`;
        await openclaw(stateDir, ["plugins", "install", `npm:${spec}`, "--accept-capabilities"]);
      }
      const path = join(stateDir, "openclaw.json");
      await writeFile(path, JSON.stringify(merge(JSON.parse(await readFile(path, "utf8")), config)));
    },
  });
  // The tests answer for the agents, so wakes would only take time.
  await gateway.bulletin("pause");
});

beforeEach(({ onTestFailed }) => onTestFailed(() => console.error(gateway.log().slice(-6000))));

afterAll(async () => {
  await gateway?.close();
  await model?.close();
  for (const { chat } of Object.values(services ?? {})) await chat.close();
});

const show = async (id: string) =>
  JSON.parse((await gateway.bulletin("show", id, "--json")).stdout).bulletins[0];

/** Loading a channel can stall the gateway past its keep-alive time, and it then resets idle connections. */
async function invoke(agent: string, tool: string, args: object) {
  const request = { tool, args, sessionKey: `agent:${agent}:main` };
  return (await (await gateway.post("/tools/invoke", request, { connection: "close" })).json()).result
    .details;
}

async function escalate(platform: string, topic: string, settings = {}) {
  const { chat, isListening } = services[platform];
  const escalationChannel = chat.channels.alerts;
  await gateway.writeSettings({
    ...chat.settings,
    escalationChannel,
    operators: [chat.operator],
    ...settings,
  });
  await expect.poll(() => isListening(gateway)).toBe(true);
  const post = { topic, body: topic, subscribers: ["db", "ops"], protocol: "majority" };
  const { bulletinId } = await invoke("lead", "bulletin_post", post);
  await invoke("db", "bulletin_respond", { bulletinId, position: "oppose", response: "No." });
  await invoke("ops", "bulletin_respond", { bulletinId, position: "align", response: "Yes." });
  const find = () => chat.messages.find(({ own }) => own.includes(bulletinId));
  await expect.poll(find).toBeDefined();
  return { bulletinId, alert: find() };
}

/** Gives the replies. Discord's buttons reach the host's registry up to a second after they are sent. */
async function tap(platform: string, userId: string, alert, ...buttons) {
  const service = services[platform];
  const send = async () => {
    service.replies.length = 0;
    for (const button of buttons) await service.tap(gateway, userId, alert, button);
    await expect.poll(() => service.replies).toHaveLength(buttons.length);
    return service.replies.join("\n");
  };
  await expect.poll(send).not.toContain("expired");
  return [...service.replies];
}

it.each(["discord", "slack", "telegram"])(
  "rules once on an operator's tap from %s, and not on a stranger's",
  async (platform) => {
    const { chat, stranger } = services[platform];
    const { bulletinId, alert } = await escalate(platform, `Tapped on ${platform}`);
    expect(alert.buttons.map(({ label }) => label)).toEqual(["Approve", "Reject"]);
    const [approve, reject] = alert.buttons;

    expect(await tap(platform, stranger, alert, reject)).toEqual([
      expect.stringContaining("Only the operators"),
    ]);
    expect((await show(bulletinId)).status).toBe("open");

    const name = `${platform}:${chat.operator}`;
    for (const reply of await tap(platform, chat.operator, alert, approve, approve))
      expect(reply).toContain(`Approved by operator ${name}`);
    expect(await tap(platform, chat.operator, alert, reject)).toEqual([
      expect.stringContaining("did nothing"),
    ]);
    expect((await show(bulletinId)).closedBy).toMatchObject({ name, verdict: "approve" });

    await expect
      .poll(() => alert)
      .toMatchObject({ buttons: [], own: expect.stringContaining(`Approved by operator ${name}`) });
    // The host hands an agent any tap that no plugin has handled.
    expect(JSON.stringify(model.requests)).not.toContain(approve.data.slice(-20));
  },
);

it("has doctor say why another bot's alerts carry no buttons", async () => {
  const { chat } = services.telegram;
  const settings = { ...chat.settings, escalationChannel: chat.channels.alerts, operators: [chat.operator] };
  const doctor = async () => (await gateway.bulletin("doctor", "--json")).stdout;
  await gateway.writeSettings(settings);
  await expect.poll(doctor).toContain("Alerts carry buttons");
  await gateway.writeSettings({ ...settings, botToken: "7000002:another-bot" });
  await expect.poll(doctor).toContain("OpenClaw does not run that bot");
});

it("keeps Discord's buttons working across a crash, and removes those of what was settled meanwhile", async () => {
  const { chat, isListening } = services.discord;
  const waiting = await escalate("discord", "Still waiting");
  const settled = await escalate("discord", "Settled at the terminal");
  await tap("discord", services.discord.stranger, settled.alert, settled.alert.buttons[0]);
  await gateway.kill();
  expect((await gateway.bulletin("rule", settled.bulletinId, "reject", "--reason", "WHY")).stderr).toContain(
    "placeholder",
  );
  await gateway.bulletin("rule", settled.bulletinId, "reject", "--reason", "Not now.");
  await gateway.start();

  await expect
    .poll(() => settled.alert)
    .toMatchObject({ buttons: [], own: expect.stringContaining("Rejected by") });
  await expect.poll(() => isListening(gateway)).toBe(true);
  await tap("discord", chat.operator, waiting.alert, waiting.alert.buttons[0]);
  expect((await show(waiting.bulletinId)).approved).toBe(true);
});
