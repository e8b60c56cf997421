import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { sqlitePath } from "../../src/board/open/open-store.ts";
import { chatCouriers } from "../../src/chat/couriers.ts";
import { couriersFor } from "../../src/delivery/wake-courier.ts";
import { holdCall } from "../../src/guards/hold-call.ts";
import { readFigures } from "../../src/reports/statistics.ts";
import { saveFigures } from "../../src/store/load-statistics.ts";
import { FORMAT_VERSION } from "../../src/store/migrate.ts";
import { readAddress } from "../../src/store/postgres/address.ts";
import { createToken } from "../../src/store/tokens.ts";
import { startHostChannel } from "../support/chat/host.ts";
import { earlierMailroom } from "../support/earlier-mailroom.ts";
import { callerOf, databaseFor, MINUTE, tempDir, testBoard } from "../support/board.ts";
import { cli } from "../support/cli.ts";
import { attachFee, fixtureOf, GUARDED_CALL, ORIGIN, REQUEST, SETTINGS, WITH_SECRET } from "./fixture.ts";

async function closedOnes({ post, respond, critique, ok, advance, worker, board }) {
  const id = await post({ id: "key", topic: "Rotate the signing key?", protocol: "consensus" }, "operator");
  const { host } = await startHostChannel("signal");
  const waker = {
    name: "fixture",
    concurrency: 1,
    agents: () => ["ada"],
    wake: () => respond("ada", id, "oppose").then(() => ({ model: "scripted", tokens: 900 })),
  };
  const running = worker([...couriersFor(board, waker), ...chatCouriers(board, { host })]);
  await running.drain();
  await running.stop();
  advance(MINUTE);

  const revision = 2;
  await ok("operator", "update", { bulletinId: id, action: "amend", body: "Clé, 日本 🧑‍🔬\r\n'quoted' \\" });
  for (const agent of ["ada", "bo", "cy"]) await respond(agent, id, "align", { revision });
  await critique("ada", id, "align", { revision });
  for (const agent of ["bo", "cy"]) await critique(agent, id, "partial", { revision });
  const ruling = { verdict: "approve", reason: "Worth it.", withConditions: true, revision };
  await ok("operator", "rule", { bulletinId: id, ...ruling });
  await ok("operator", "update", { bulletinId: id, action: "fulfill", conditionId: "c1", note: "Done." });

  const vote = await post({ topic: "Which queue?", protocol: "majority", options: ["NATS", "Kafka"] });
  for (const agent of ["ada", "bo"]) await respond(agent, vote, "align", { choice: "NATS" });
  await respond("cy", vote, "oppose");
}

/** A review as `ask` posts it, which is contested, amended, and approved on an operator's condition. */
async function keepReview({ post, respond, critique, ok, worker, board }) {
  const asker = { ...callerOf("operator"), origin: ORIGIN };
  const review = { topic: "Is this safe to merge?", protocol: "review", subscribers: ["ada", "cy"] };
  const bulletinId = await post({ ...review, id: "fee", attachments: attachFee(2) }, asker);
  const report = { model: "openai/gpt-5", usage: { inputTokens: 1000, outputTokens: 100, cost: 0.00225 } };
  const waker = {
    name: "fixture",
    concurrency: 1,
    agents: () => ["ada"],
    wake: () => respond("ada", bulletinId, "oppose").then(() => report),
  };
  // Only the wakes, and from the machine that was asked from, which is not this one.
  const couriers = couriersFor(board, waker).map((courier) => ({
    ...courier,
    async scope(tx) {
      const scope = await courier.scope(tx);
      return scope?.kinds.includes("wake") ? { ...scope, host: ORIGIN.host } : null;
    },
  }));
  const running = worker(couriers);
  await running.drain();
  await running.stop();
  await respond("cy", bulletinId, "align");

  await ok(asker, "update", { bulletinId, action: "contest", note: "Finance asked for it.", revision: 1 });
  await critique("ada", bulletinId, "oppose");
  await critique("cy", bulletinId, "align");
  const amendment = { action: "amend", attachments: attachFee(3), note: "Rounded.", revision: 1 };
  await ok(asker, "update", { bulletinId, ...amendment });
  await respond("ada", bulletinId, "partial", { revision: 2 });
  await respond("cy", bulletinId, "align", { revision: 2 });
  const ruling = { verdict: "approve", reason: "It is small.", conditions: ["Tell support."], revision: 2 };
  await ok("operator", "rule", { bulletinId, ...ruling });
}

/** Its approval is left unused. */
async function keepHeldCall({ board, respond }) {
  const talk = {
    address: { host: "claude", id: "session", path: null },
    read: async () => ({ parts: [REQUEST], requestMark: "first" }),
  };
  const { reason } = await holdCall(board, { ...GUARDED_CALL, talk }, { waitMs: 0 });
  await respond("ada", /blt-\d+/.exec(reason)[0], "align");
}

/** An answer is replaced by a reservation, which becomes a condition. The claim that it is met is left open. */
async function keepClaim({ post, respond, ok }) {
  const review = { topic: "Drop the archive?", protocol: "review", subscribers: ["ada", "cy"] };
  const bulletinId = await post({ ...review, id: "archive" }, "dev");
  await respond("cy", bulletinId, "align");
  await respond("cy", bulletinId, "partial");
  await respond("ada", bulletinId, "align");
  await ok("dev", "update", { bulletinId, action: "accept" });
  await ok("dev", "update", { bulletinId, action: "fulfill", conditionId: "c1", note: "It is dumped." });
}

/** Two rejections: one is remembered as a house rule, and the other is erased. The first has a mask, too. */
async function keepRejections({ post, ok }) {
  await post({ ...WITH_SECRET, id: "replica" }, "dev");
  await ok("operator", "rule", {
    bulletinId: "replica",
    verdict: "reject",
    reason: "Use the vault.",
    remember: true,
  });
  await post({ id: "erased", topic: "Sell the quokka?", protocol: "review", subscribers: ["ada"] }, "dev");
  await ok("operator", "rule", { bulletinId: "erased", verdict: "reject", reason: "No." });
  await ok("operator", "erase", { bulletinId: "erased" });
}

/** Statistics store none for a board this small, and a copy leaves them behind. */
const keepFigures = ({ board }) =>
  board.store.write(async (tx) => {
    const seqs = (await tx.db.selectFrom("bulletins").select("seq").execute()).map(({ seq }) => seq);
    await saveFigures(tx, (await readFigures(tx, seqs, callerOf("operator").actor)).toKeep);
  });

async function openOnes({ post, respond }) {
  const pager = { id: "pager", protocol: "majority", board: "vault", subscribers: ["ada", "bo"] };
  await post({ ...pager, topic: "Who takes the pager?" });
  await respond("ada", "pager", "align", { response: "A sealed zeppelin." });
  const split = await post({ topic: "Ship on Friday?", protocol: "majority", subscribers: ["ada", "cy"] });
  await respond("ada", split, "align");
  await respond("cy", split, "oppose");
  await post({ topic: "Freeze on Monday", protocol: "fyi" });
}

function dumpOf(url) {
  const { schema } = readAddress(url);
  const argv = ["--inserts", "--no-owner", `--schema=${schema}`, url.split("?")[0]];
  // Lines that start with a backslash are for psql, and the test loads the dump without it.
  const dump = execFileSync("pg_dump", argv, { encoding: "utf8" });
  return dump.replace(/^\\(un)?restrict .*\n/gm, "").replaceAll(schema, "SCHEMA_NAME");
}

it("keeps a board of the present format, for later releases to open", async () => {
  expect(existsSync(fixtureOf(FORMAT_VERSION, "json")), "a kept format is never written again").toBe(false);
  const home = tempDir();
  const earlier = earlierMailroom(home);
  earlier.bulletin("blt-1773655240558", ["ada"]);
  earlier.answer("blt-1773655240558", "ada", { position: "maybe" });
  earlier.close();
  const test = testBoard({ home, engine: "sqlite", settings: SETTINGS });
  await keepReview(test);
  await closedOnes(test);
  await keepHeldCall(test);
  await keepClaim(test);
  await keepRejections(test);
  await openOnes(test);
  await keepFigures(test);
  const { token } = await test.board.store.write((tx) => createToken(tx, { kind: "agent", id: "bo" }));
  const { bulletins } = await test.ok("operator", "export");
  await test.board.close();

  const url = databaseFor(home);
  expect(await cli(home, ["copy", "--to", url])).toMatchObject({ code: 0 });
  await keepFigures(testBoard({ settings: { ...SETTINGS, database: url } }));
  writeFileSync(fixtureOf(FORMAT_VERSION, "db.gz"), gzipSync(readFileSync(sqlitePath(home))));
  writeFileSync(fixtureOf(FORMAT_VERSION, "sql.gz"), gzipSync(dumpOf(url)));
  const kept = { nowMs: test.clock.nowMs, token, bulletins };
  writeFileSync(fixtureOf(FORMAT_VERSION, "json"), `${JSON.stringify(kept, null, 1)}\n`);
});
