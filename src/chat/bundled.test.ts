import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { cli, spawnCli } from "../../test/support/cli.ts";
import { startDiscord } from "../../test/support/chat/discord.ts";
import { startSlack } from "../../test/support/chat/slack.ts";

// The build alters these libraries as it bundles them, which the tests of the source cannot see.
it.each([
  ["Discord", () => startDiscord("text")],
  ["Slack", startSlack],
])("the built command sends to %s", { timeout: 30_000 }, async (_, start) => {
  const chat = await start();
  const home = await mkdtemp(join(tmpdir(), "bulletin-bundled-"));
  const settings = { ...chat.settings, bulletinBoardChannel: chat.channels.board };
  await writeFile(join(home, "bulletin-config.json"), JSON.stringify(settings));
  await cli(home, ["post", "--topic=Bundled", "--body=The plan.", "--subscribers=db"]);
  const server = spawnCli(home, ["serve", "--port=0"]);
  onTestFinished(async () => {
    server.child.kill();
    await server.ended;
    await chat.close();
    await rm(home, { recursive: true });
  });

  await expect
    .poll(() => chat.messages.map(({ quoted }) => quoted.trim()), { timeout: 20_000 })
    .toContain("The plan.");
});
