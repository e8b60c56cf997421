import { sql } from "kysely";
import { expect, it } from "vitest";
import { loadChangesAfter } from "./history.ts";
import { DAY, testBoard } from "../../test/support/board.ts";
import { cli } from "../../test/support/cli.ts";

async function damagedBoard(statement) {
  const t = testBoard({ settings: { boards: { hr: { members: ["lead", "ada", "bo"] } } } });
  const question = { topic: "Adopt zebras?", board: "hr", subscribers: ["ada", "bo"] };
  const bad = await t.post({ ...question, id: "broken" });
  await t.respond("bo", bad, "oppose");
  const good = await t.post({ ...question, body: "Another plan." });
  await t.board.store.write(({ db }) => sql.raw(statement).execute(db));
  return { ...t, bad, good, question };
}

async function expectNamedInReports(t) {
  const named = { damaged: [t.bad], message: expect.stringContaining(t.bad) };
  expect(await t.ok("operator", "stats")).toMatchObject({ ...named, total: { posted: 1 } });
  expect(await t.ok("operator", "export")).toMatchObject({
    ...named,
    bulletins: [{ id: t.good }],
    nextCursor: null,
  });
  expect((await t.call("operator", "export", { bulletinId: t.bad })).code).toBe("database_corrupt");
  const { findings } = (await cli(t.home, ["doctor", "--json"])).json();
  expect(findings.find(({ code }) => code === "bulletin_damaged").message).toContain(t.bad);
}

it.each([
  "update bulletins set state = '{' where seq = 1",
  `update bulletins set state = '{"id":"broken"}' where seq = 1`,
  `update bulletins set state = replace(state, '"conditions":[]', '"conditions":[null]') where seq = 1`,
  `update bulletins set state = replace(state, '"createdAtMs":', '"createdAtMs":99999') where seq = 1`,
  "update bulletins set related = '{}' where seq = 1",
  `update bulletins set imported = '{"approved":true}' where seq = 1`,
  "update answers set round = 'third'",
  "update subscribers set joined_in = 'third' where bulletin_seq = 1",
])("names the bulletin and shows the rest after: %s", async (statement) => {
  const t = await damagedBoard(statement);
  const rest = { damaged: [t.bad], message: expect.stringContaining(t.bad), bulletins: [{ id: t.good }] };
  for (const args of [{}, { status: "all" }, { search: "zebras" }, { agent: "ada" }]) {
    for (const who of ["operator", "ada"]) expect(await t.ok(who, "list", args)).toMatchObject(rest);
    expect(JSON.stringify(await t.ok("cy", "list", args))).not.toContain(t.bad);
  }
  for (const name of ["stats", "export"]) expect(JSON.stringify(await t.ok("cy", name))).not.toContain(t.bad);
  expect(await t.ok("operator", "overview")).toMatchObject({ damaged: [t.bad], active: [{ id: t.good }] });
  await expectNamedInReports(t);
  expect((await cli(t.home, ["list"])).stdout).toContain(t.bad);
  expect((await cli(t.home, ["export"])).stderr).toContain(t.bad);

  await t.post({ ...t.question, body: "A third plan." });
  t.advance(DAY);
  expect((await t.show(t.good)).escalation).not.toBeNull();
});

it.each(["{", "null", "[1]", '[{"type":"closed"}]'])(
  "names a bulletin whose history is %s",
  async (events) => {
    const t = await damagedBoard(`update history set events = '${events}' where bulletin_seq = 1`);
    await expectNamedInReports(t);
    expect(await t.board.store.read((tx) => loadChangesAfter(tx, 0, 10))).toHaveLength(3);
    expect((await t.ok("operator", "list")).count).toBe(2);
  },
);
