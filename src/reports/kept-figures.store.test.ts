import { sql } from "kysely";
import { expect, it } from "vitest";
import { BulletinError } from "../common/errors.ts";
import { computeStatistics } from "./statistics.ts";
import { MINUTE, testBoard } from "../../test/support/board.ts";

it("keeps the figures of closed bulletins, and gives the same statistics with them as without", async () => {
  const t = testBoard({ settings: { maxPostsPerHour: 1000 } });
  const { store } = t.board;
  const ids = [];
  for (let at = 0; at < 102; at += 1) {
    const id = await t.post({ protocol: "majority", body: `Plan ${at}.` });
    t.advance(MINUTE / 20);
    await t.respond("ada", id, at === 0 ? "oppose" : "align");
    if (at > 0) await t.respond("bo", id, "align");
    ids.push(id);
  }
  const countKept = async () =>
    (await store.read(({ db }) => db.selectFrom("figures").selectAll().execute())).length;
  const full = { ...store, write: () => Promise.reject(new BulletinError("disk_full", "The disk is full.")) };
  const readers = [
    { kind: "operator", id: "operator" },
    { kind: "agent", id: "cy" },
  ];
  const compute = (from) =>
    Promise.all(readers.map((reader) => computeStatistics(from, { reader, boards: null })));

  const fresh = await compute(full);
  expect(fresh.map(({ agents }) => agents[0].positions.oppose)).toEqual([1, 0]);
  expect(await countKept()).toBe(0);
  expect(await compute(store)).toEqual(fresh);
  expect(await countKept()).toBe(101);
  expect(await compute(store)).toEqual(fresh);

  await store.write(({ db }) => sql`update figures set json = '[' where bulletin_seq = 5`.execute(db));
  expect(await compute(store)).toEqual(fresh);

  await t.respond("cy", ids[1], "oppose");
  expect((await t.ok("operator", "stats")).agents[2].positions.oppose).toBe(1);
});
