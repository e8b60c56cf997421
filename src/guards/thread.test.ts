import { expect, it } from "vitest";
import { eventMessage } from "../chat/content/thread.ts";
import { detailAfter } from "../chat/threads/past.ts";
import { holdCall } from "./hold-call.ts";
import { loadChanges } from "../store/history.ts";
import { loadBulletin } from "../store/load-bulletins.ts";
import { loadTexts } from "../account/views/detail.ts";
import { testBoard } from "../../test/support/board.ts";

it("a thread that catches up shows the approval as it was given, and then its use", async () => {
  const t = testBoard({ settings: { guards: { all: { tools: ["exec"], subscribers: ["db"] } } } });
  const attempt = () =>
    holdCall(t.board, { agentId: "dev", tool: "exec", args: {}, cwd: null }, { waitMs: 0 });
  await t.respond("db", /blt-\d+/.exec((await attempt()).reason)[0], "align");
  await attempt();

  const [approved, used] = await t.board.store.read(async (tx) => {
    const stored = await loadBulletin(tx, 1);
    const texts = await loadTexts(tx, stored);
    const events = (await loadChanges(tx, 1)).flatMap((change) => change.events);
    const sources = {
      bulletin: stored.bulletin,
      detailThen: async () => detailAfter(stored, texts, events, events.length - 2),
    };
    return Promise.all(events.slice(-2).map((event) => eventMessage(event, null, sources)));
  });
  expect(approved.blocks[0].text).toMatch(/has not been used.* until 2030-01-07T13:00/);
  expect(used.title).toContain("The approval was used");
});
