import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { testBoard } from "../../../test/support/board.ts";
import { startDiscord } from "../../../test/support/chat/discord.ts";
import { chatRig } from "../../../test/support/chat/rig.ts";
import { settingsFrom } from "../../../test/support/chat/settings.ts";
import { findButtonObstacle } from "../../chat/buttons/obstacle.ts";
import { DAY_MS, MINUTE_MS } from "../../core/policy.ts";
import { checkButtons } from "../../doctor/examine.ts";
import { findHostObstacle, watchButtons } from "./buttons.ts";

const settingsFor = (platform: string, more = {}) =>
  settingsFrom({
    platform,
    botToken: "ours",
    apiBaseUrl: "http://127.0.0.1:9",
    escalationChannel: "-1001",
    operators: ["1"],
    ...more,
  });

describe("whether OpenClaw gets the bot's taps", () => {
  it.each([
    ["discord", { token: "Bot ours" }, null],
    ["slack", { botToken: "theirs", accounts: { second: { botToken: "ours" } } }, null],
    ["slack", {}, null],
    ["telegram", { botToken: "ours", capabilities: { inlineButtons: "group" } }, null],
    ["telegram", undefined, "has no telegram channel"],
    ["telegram", { botToken: "ours", enabled: false }, "has no telegram channel"],
    ["slack", { botToken: "theirs" }, "does not run that bot"],
    ["discord", { accounts: { old: { token: "ours", enabled: false } } }, "does not run that bot"],
    ["discord", { token: "ours", agentComponents: { enabled: false } }, "agentComponents.enabled"],
    ["telegram", { botToken: "ours", capabilities: { inlineButtons: "dm" } }, "inlineButtons"],
    [
      "telegram",
      { capabilities: { inlineButtons: "off" }, accounts: { a: { botToken: "ours" } } },
      "inlineButtons",
    ],
  ])("on %s with %j", (platform, channel, said) => {
    const obstacle = findHostObstacle({ channels: { [platform]: channel } }, settingsFor(platform), {
      SLACK_BOT_TOKEN: "ours",
    });
    expect(obstacle && `${obstacle.cause} ${obstacle.fix}`).toEqual(said && expect.stringContaining(said));
  });

  it("reads Telegram's token from its file", () => {
    const tokenFile = join(testBoard().board.home, "token");
    writeFileSync(tokenFile, "ours\r\n");
    expect(
      findHostObstacle({ channels: { telegram: { tokenFile } } }, settingsFor("telegram"), {}),
    ).toBeNull();
  });
});

describe("doctor", () => {
  const gateway = (buttonObstacle) => ({ id: "g", role: "gateway", facts: { buttonObstacle } });

  it.each([
    ["signal", {}, [gateway(null)], "signal has none"],
    ["slack", { botToken: undefined }, [gateway(null)], "Set botToken"],
    ["slack", { operators: [] }, [gateway(null)], "List user ids as operators"],
    ["slack", {}, [{ id: "s", role: "serve", facts: {} }], "no gateway is running"],
    ["slack", {}, [gateway({ cause: "of this", fix: "Do that." })], "because of this. Do that."],
    ["slack", {}, [gateway({ cause: "of this", fix: null }), gateway(null)], "Alerts carry buttons"],
  ])("on %s with %j says why", (platform, more, workers, said) => {
    const settings = settingsFor(platform, more);
    expect(checkButtons(settings, workers)[0].message).toContain(said);
    expect(findButtonObstacle(settings, workers) === null).toBe(said === "Alerts carry buttons");
  });
});

describe("Discord's registry", () => {
  async function setUp(register) {
    const rig = await chatRig(() => startDiscord("text"), { buttons: true });
    const config = { channels: { discord: { token: rig.chat.settings.botToken } } };
    const id = await rig.deliberate();
    await rig.deliver();
    return { rig, id, buttons: watchButtons(rig.board, () => config, {}, register) };
  }

  it("is given a waiting alert's buttons for days, and no longer once it is settled", async () => {
    let registered = [];
    const { rig, id, buttons } = await setUp(async (given) => void registered.push(...given));
    async function look(afterMs: number) {
      rig.advance(afterMs);
      registered = [];
      await buttons.chore.run();
      return registered.map(({ data }) => `occomp:cid=${data}`);
    }
    const shown = rig.inChannel("alerts")[0].buttons.map(({ data }) => data);
    expect(await look(0)).toEqual(shown);
    expect(await look(1000)).toEqual([]);
    for (let day = 0; day < 6; day++) expect(await look(DAY_MS - MINUTE_MS)).toEqual(shown);
    await rig.ok("operator", "rule", { bulletinId: id, verdict: "reject", reason: "No." });
    await rig.deliver();
    expect(await look(DAY_MS)).toEqual([]);
  });

  it("counts as an obstacle for as long as it fails", async () => {
    let broken = true;
    const { rig, buttons } = await setUp(async () => {
      if (broken) throw new Error("No such export");
    });
    await buttons.chore.run();
    expect(buttons.findObstacle().cause).toContain("No such export");
    broken = false;
    rig.advance(MINUTE_MS);
    await buttons.chore.run();
    expect(buttons.findObstacle()).toBeNull();
  });
});
