import { requireBulletin } from "../../src/board/access/visibility.ts";
import { couriersFor } from "../../src/delivery/wake-courier.ts";
import { catchUpIndex, indexLater } from "../../src/search/indexer.ts";
import { loadBulletin } from "../../src/store/load-bulletins.ts";
import { insertBulletin } from "../../src/store/save-bulletin.ts";
import { testBoard } from "./board.ts";

export function searchBoard(settings = {}) {
  const t = testBoard({ settings: { maxPostsPerHour: 10_000, ...settings } });
  const search = (text, who = "operator", more = {}) => t.ok(who, "list", { search: text, ...more });
  return {
    ...t,
    search,
    ids: async (...args) => (await search(...args)).bulletins.map(({ id }) => id),
    /** The prompts of all the wakes that are due for ada. */
    async wakeAll() {
      const prompts = [];
      const wake = async ({ prompt }) => (prompts.push(prompt), {});
      const waker = { name: "test", concurrency: 1, agents: () => ["ada"], wake, tell: async () => {} };
      await t.worker(couriersFor(t.board, waker)).drain();
      return prompts;
    },
    /** Many notices at once: copies of a real one, each with its own id and text. */
    async postMany(count, textOf, args = {}) {
      const ids = [
        await t.post({ subscribers: ["ada"], protocol: "fyi", ...args, ...textOf(0) }, "operator"),
      ];
      await t.board.store.write(async (tx) => {
        const first = await loadBulletin(tx, await requireBulletin(tx, ids[0], null));
        for (let n = 1; n < count; n += 1) {
          const text = { ...textOf(n), note: null };
          const bulletin = { ...first.bulletin, id: `copy-${n}`, topic: text.topic };
          await indexLater(tx, (await insertBulletin(tx, { ...first, bulletin, text, postKey: null })).seq);
          ids.push(bulletin.id);
        }
      });
      await catchUpIndex(t.board.store);
      return ids;
    },
  };
}
