import { expect, it, onTestFinished, vi } from "vitest";
import { chatCouriers } from "../../src/chat/couriers.ts";
import { couriersFor } from "../../src/delivery/wake-courier.ts";
import { startHostChannel } from "../support/chat/host.ts";
import { testBoard } from "../support/board.ts";
import { cli } from "../support/cli.ts";
import { STORIES } from "./stories.ts";

const ID = "ship";
const threadOf = ({ path, body }) => `${path} ${body.split("\n")[0]}`;

/** Everything that the story makes the board say, on every surface but the dashboard. */
async function transcribe(story) {
  const chat = await startHostChannel("signal");
  const { board: bulletinBoardChannel, alerts: escalationChannel } = chat.channels;
  // Aliases are shuffled by a secret, so they would differ from run to run.
  const settings = { ...chat.settings, bulletinBoardChannel, escalationChannel, anonymous: false };
  const said = [];
  const hear = (surface, text) => said.push(`===== ${surface}\n${text.trimEnd()}\n`);
  const world = { ...testBoard({ settings }), settings, hear };
  const waker = {
    name: "test",
    concurrency: 1,
    agents: () => ["lead", "bo"],
    wake: async ({ prompt }) => (hear("bo's wake", prompt), { answersLater: true }),
    tell: async ({ text }) => void hear("the poster is told", text),
  };
  // Couriers take turns here, since what a message says of an agent depends on how far its wake has come.
  const couriers = [...couriersFor(world.board, waker), ...chatCouriers(world.board, { host: chat.host })];
  const workers = couriers.map((courier) => world.worker([courier]));
  async function deliver() {
    for (let seconds = 0; seconds < 12; seconds += 1) {
      for (const worker of workers) await worker.drain();
      world.advance(1000);
    }
    // Only the messages of one thread have an order.
    const sent = chat.requests.splice(0).toSorted((a, b) => threadOf(a).localeCompare(threadOf(b)));
    for (const { path, body } of sent) hear(`chat, ${path}`, body);
  }
  const id = (await story(world, ID, deliver)) ?? ID;
  await deliver();

  vi.useFakeTimers({ toFake: ["Date"], now: world.clock.nowMs });
  onTestFinished(() => vi.useRealTimers());
  for (const argv of [
    ["list"],
    ["show", id],
    ["export", id],
    ["list", "--as", "lead"],
    ["list", "--as", "cy"],
  ])
    hear(`bulletin ${argv.join(" ")}`, (await cli(world.home, argv)).stdout);
  return said.join("\n");
}

// A change of wording shows here. Read it, and accept it with "npm run docs" if it is the one that you meant.
it.each(Object.entries(STORIES))("words %s", async (name, story) => {
  await expect(await transcribe(story)).toMatchFileSnapshot(`snapshots/${name.replace(/\W+/g, "-")}.txt`);
});
