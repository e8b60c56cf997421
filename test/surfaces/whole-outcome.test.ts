import { expect, it } from "vitest";
import { couriersFor } from "../../src/delivery/wake-courier.ts";
import { chatRig, ownOf, quotedOf } from "../support/chat/rig.ts";
import { startHostChannel } from "../support/chat/host.ts";
import { testBoard } from "../support/board.ts";
import { cli } from "../support/cli.ts";
import { STORIES } from "./stories.ts";

const ID = "ship";

async function readEverySurface(story) {
  const rig = await chatRig(() => startHostChannel("signal"));
  const closedNotify = rig.chat.channels.notices;
  await STORIES[story]({ ...rig, post: (args) => rig.post({ ...args, closedNotify }) }, ID);
  await rig.deliver();
  const notice = rig.inChannel("notices");
  const printed = async (...argv) => (await cli(rig.home, argv)).stdout;
  return {
    outcome: (await rig.show(ID)).outcome,
    chat: `${ownOf(notice)}\n${quotedOf(notice)}`,
    terminal: await printed("show", ID),
    markdown: await printed("export", ID),
    csv: (await printed("export", ID, "--format", "csv")).replaceAll('""', '"'),
  };
}

it.each([
  ["a majority of those who voted", ["2 of the 3 who voted in time aligned"], "More than half"],
  ["a majority of one among abstentions", ["1 of 5 voted; 4 abstained"], "5 of 5"],
  ["a vote among options", ['"NATS" 2, "Kafka" 1', "cy says align", "Only with JetStream."], "not approved"],
  ["the only objector is unsubscribed", ["without the agreement of cy", "cy says oppose"], "Every voter"],
])("tells the whole truth of %s on every surface", async (story, truths, untruth) => {
  for (const [surface, said] of Object.entries(await readEverySurface(story))) {
    for (const truth of truths) expect(said, surface).toContain(truth);
    expect(said, surface).not.toContain(untruth);
  }
});

it("keeps every reservation whole in a critique wake that must cut", async () => {
  const world = testBoard();
  const subscribers = ["ada", "bo", "cy", "di", "ed"];
  const id = await world.post({ protocol: "consensus", subscribers });
  const but = (agent) => `${`${agent} needs a backup. `.repeat(100)}That is all.`;
  for (const agent of subscribers) {
    const words = { response: "Reasons. ".repeat(2000), reservations: but(agent) };
    await world.respond(agent, id, agent < "d" ? "align" : "partial", words);
  }
  const prompts = [];
  const wake = async ({ prompt }) => (prompts.push(prompt), { answersLater: true });
  const waker = { name: "test", concurrency: 1, agents: () => ["ada"], wake };
  await world.worker(couriersFor(world.board, waker)).drain();
  expect(prompts).toEqual([expect.stringContaining("more characters")]);
  for (const agent of subscribers) expect(prompts[0]).toContain(but(agent));
});

it("shows an operator, and no agent, the output that could not be read", async () => {
  const world = testBoard({
    settings: {
      maxWakes: 1,
      agents: { ada: { command: [process.execPath, "-p", "'Hmm, ' + 'perhaps.'"] }, bo: {} },
    },
  });
  const post = ["post", "--id", ID, "--topic", "T", "--body", "B", "--subscribers", "ada", "--wait"];
  await cli(world.home, post);
  const heading = "Output that could not be read";
  expect((await cli(world.home, ["show", ID])).stdout).toMatch(
    new RegExp(`${heading}\\n  ada \\(response\\): .+\\n(  │ .*\\n)*  │ Hmm, perhaps\\.`),
  );
  const asAgent = await cli(world.home, ["show", ID, "--as", "bo"]);
  expect(asAgent).toMatchObject({ code: 0, stdout: expect.not.stringContaining(heading) });
});
