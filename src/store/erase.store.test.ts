import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { sql } from "kysely";
import { describe, expect, it } from "vitest";
import { ENGINE, testBoard } from "../../test/support/board.ts";
import { cli } from "../../test/support/cli.ts";
import { dumpBoard } from "../../test/support/dump.ts";
import { sqlitePath } from "../board/open/open-store.ts";
import { couriersFor } from "../delivery/wake-courier.ts";
import { WakeFailure } from "../delivery/waker.ts";
import { holdCall } from "../guards/hold-call.ts";
import { saveShownAlert } from "./chat-messages.ts";
import { COLUMNS } from "./erase.ts";
import { saveOrigin } from "./origins.ts";

/** One word, which the index keeps as it is. */
const WORD = "zqxjkvbw";
const said = (what) => `${what} ${WORD}`;
const settings = { bulletinBoardChannel: "board", escalationChannel: "alerts" };

/** A closed bulletin with the word in every place that takes text. */
async function fillBulletin(t) {
  const question = (version) => ({
    topic: said(`Topic ${version}`),
    body: said("Body").padEnd(9000) + WORD,
    options: [said("One"), said("Two")],
    attachments: [{ name: `${WORD}.txt`, text: said(`File ${version}`).repeat(2000) }],
  });
  const bulletinId = await t.post({ ...question(1), protocol: "review", subscribers: ["ada", "bo"] });
  const update = (action, args) => t.ok("lead", "update", { bulletinId, action, ...args });
  await update("amend", { ...question(2), note: said("Amended") });
  const answer = { response: said("Answer"), reservations: said("But"), choice: said("Two"), revision: 2 };
  await t.respond("ada", bulletinId, "partial", answer);
  const wake = () =>
    Promise.reject(new WakeFailure(said("Failed"), { output: said("Printed"), retry: "never" }));
  await t.worker(couriersFor(t.board, { name: "test", concurrency: 1, agents: () => ["bo"], wake })).drain();
  t.advance(60 * 60_000);
  await t.ok("operator", "retry", { bulletinId });
  await t.respond("bo", bulletinId, "oppose", { response: said("No"), revision: 2 });
  await update("contest", { note: said("Contested"), revision: 2 });
  const ruling = { verdict: "approve", reason: said("Ruled"), choice: said("Two"), withConditions: true };
  await t.ok("operator", "rule", { bulletinId, ...ruling, revision: 2 });
  await t.ok("operator", "update", { bulletinId, action: "fulfill", conditionId: "c1", note: said("Met") });
  await t.board.store.write(async (tx) => {
    const { seq } = await tx.db
      .selectFrom("bulletins")
      .select("seq")
      .where("id", "=", bulletinId)
      .executeTakeFirst();
    const sources = { cwd: WORD, files: [WORD], diff: null, excluded: [], input: false };
    await saveOrigin(tx, seq, { host: "here", folder: WORD, seats: [], sources });
    await saveShownAlert(tx, seq, "key", JSON.stringify({ buttons: [{ label: WORD }] }));
    await tx.db
      .insertInto("adoption_notes")
      .values({ bulletin_id: bulletinId, note: "Odd.", original: WORD })
      .execute();
    const progress = JSON.stringify({ message: said(bulletinId) });
    await tx.db.updateTable("outbox").set({ progress }).where("kind", "=", "alert").execute();
  });
  await t.ok("operator", "stats");
  expect((await t.ok("operator", "list", { search: WORD })).bulletins).toHaveLength(1);
  return bulletinId;
}

const filledBoard = async (options) => {
  const t = testBoard({ settings, hostAgents: ["lead", "ada", "bo", "cy"], ...options });
  return {
    ...t,
    other: await t.post({ body: "Another plan.", subscribers: ["cy"] }),
    bulletinId: await fillBulletin(t),
  };
};

describe("erasing a bulletin", () => {
  it("leaves none of its words in any table, and keeps its outcome and every other bulletin", async () => {
    const { bulletinId, other, ...t } = await filledBoard();
    const [before, otherBefore] = [await t.show(bulletinId), await t.show(other)];
    const erased = await t.ok("operator", "erase", { bulletinId });
    expect(erased).toMatchObject({
      changed: true,
      copies: [],
      message: expect.stringContaining("chat, backups"),
    });

    const stored = await dumpBoard(t.board);
    expect(stored).not.toContain(WORD);
    expect(stored).not.toContain(before.attachments[0].digest);
    const { resolution, approved, verdict, tally, closedAt, subscribers, openConditions } = before;
    expect(await t.show(bulletinId)).toMatchObject({
      resolution,
      approved,
      verdict,
      tally,
      closedAt,
      subscribers,
      openConditions,
      topic: "(erased)",
      options: ["(erased option 1)", "(erased option 2)"],
      choice: "(erased option 2)",
      attachments: [],
      responses: [{ position: "partial", choice: "(erased option 2)" }, { position: "oppose" }],
      erasedAt: new Date(t.clock.nowMs).toISOString(),
    });
    expect(await t.show(other)).toEqual(otherBefore);
    expect((await t.ok("operator", "list", { search: WORD })).bulletins).toEqual([]);
    expect((await t.ok("operator", "list", { search: "another" })).bulletins).toMatchObject([{ id: other }]);
  });

  it("leaves it readable everywhere, and takes a later answer when it is repeated", async () => {
    const { bulletinId, ...t } = await filledBoard();
    expect((await cli(t.home, ["erase", bulletinId])).stdout).toContain("Its outcome stays.");
    for (const argv of [["show", bulletinId], ["list", "--status", "all"], ["export"], ["stats"], ["outbox"]])
      expect(await cli(t.home, argv), argv[0]).toMatchObject({ code: 0 });
    const { changes } = await t.ok("operator", "timeline", { bulletinId });
    expect(changes.at(-1)).toMatchObject({ by: "operator", events: [{ type: "erased" }] });

    await t.critique("bo", bulletinId, "oppose", { response: said("Late"), revision: 2 });
    expect(await t.ok("operator", "erase", { bulletinId })).toMatchObject({ changed: false });
    expect(await dumpBoard(t.board)).not.toContain(WORD);
  });

  it.runIf(ENGINE === "sqlite")(
    "leaves none of its words in SQLite's files, while another connection is open",
    async () => {
      const { bulletinId, ...t } = await filledBoard();
      const folder = dirname(sqlitePath(t.home));
      // The index stores a term without the letters that it shares with the one before.
      const listHolders = () =>
        readdirSync(folder).filter((name) => readFileSync(join(folder, name)).includes(WORD.slice(2)));
      expect(listHolders()).not.toEqual([]);
      await testBoard({ home: t.home, settings }).show(bulletinId);
      await t.ok("operator", "erase", { bulletinId });
      expect(listHolders()).toEqual([]);
    },
  );

  it("is for an operator, once the bulletin has closed", async () => {
    const t = testBoard();
    const bulletinId = await t.post();
    expect(await t.call("operator", "erase", { bulletinId })).toMatchObject({ code: "still_open" });
    await t.ok("lead", "update", { bulletinId, action: "withdraw" });
    expect(await t.call("lead", "erase", { bulletinId })).toMatchObject({ code: "forbidden" });
    expect((await t.show(bulletinId)).body).toBe("The plan.");
  });

  it("keeps a no binding, and names the bulletins that put the same question", async () => {
    const t = testBoard();
    const question = {
      protocol: "majority",
      subscribers: ["ada"],
      attachments: [{ name: "a", text: "A file." }],
    };
    const bulletinId = await t.post(question);
    await t.ok("operator", "rule", { bulletinId, verdict: "reject", reason: "No." });
    await t.ok("operator", "erase", { bulletinId });
    const again = await t.post(question);
    await t.respond("ada", again, "align");
    expect(await t.show(again)).toMatchObject({ approved: null, escalation: { reason: "rejected_before" } });
    expect(await t.ok("operator", "erase", { bulletinId })).toMatchObject({ copies: [again] });
  });

  it("names as a copy a bulletin with the same file, and not one with only the same context", async () => {
    const t = testBoard();
    const rules = { name: "AGENTS.md", text: "Be kind.", context: true };
    const post = (body, text) =>
      t.post({ body, subscribers: ["ada"], attachments: [{ name: "a", text }, rules] });
    const [bulletinId, copy] = [await post("One?", "A file."), await post("Two?", "A file.")];
    await post("Three?", "Another file.");
    await t.ok("operator", "rule", { bulletinId, verdict: "reject", reason: "No." });
    expect(await t.ok("operator", "erase", { bulletinId })).toMatchObject({ copies: [copy] });
  });

  it.each([
    ["approve", "asks again"],
    ["reject", "stays refused"],
  ])("after a ruling to %s a held call, the call %s", async (verdict) => {
    const guards = { push: { tools: ["exec"], match: ["git push"], subscribers: ["ada"] } };
    const t = testBoard({ settings: { guards }, hostAgents: ["dev", "ada"] });
    const call = { agentId: "dev", tool: "exec", args: { command: `git push ${WORD}` }, cwd: `/${WORD}` };
    const heldOn = async () => /blt-\d+/.exec((await holdCall(t.board, call, { waitMs: 0 })).reason)[0];
    const bulletinId = await heldOn();
    await t.ok("operator", "rule", { bulletinId, verdict, reason: "My call." });
    await t.ok("operator", "erase", { bulletinId });
    expect(await dumpBoard(t.board)).not.toContain(WORD);
    expect((await heldOn()) === bulletinId).toBe(verdict === "reject");
  });
});

it("knows what becomes of every table and text column in the database", async () => {
  const query =
    ENGINE === "sqlite"
      ? sql`select t.name as owner, c.name, lower(c.type) as type from sqlite_schema t, pragma_table_info(t.name) c
          where t.type = 'table' and t.name not like 'sqlite_%' and t.name not like 'search_index%'`
      : sql`select table_name as owner, column_name as name, data_type as type from information_schema.columns
          where table_schema = current_schema()`;
  const { rows } = await testBoard().board.store.read(({ db }) => query.execute(db));
  expect(new Set(rows.map(({ owner }) => owner))).toEqual(new Set(Object.keys(COLUMNS)));
  const texts = rows.filter(({ owner, type }) => !type.includes("int") && typeof COLUMNS[owner] === "object");
  expect(texts.filter(({ owner, name }) => !COLUMNS[owner][name])).toEqual([]);
});
