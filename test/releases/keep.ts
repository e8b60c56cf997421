import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { sqlitePath } from "../../src/board/open/open-store.ts";
import { chatCouriers } from "../../src/chat/couriers.ts";
import { couriersFor } from "../../src/delivery/waker-couriers.ts";
import { FORMAT_VERSION } from "../../src/store/migrate.ts";
import { readAddress } from "../../src/store/postgres/address.ts";
import { createToken } from "../../src/store/tokens.ts";
import { startHostChannel } from "../chat/stand-ins/host.ts";
import { earlierMailroom } from "../setup/earlier-mailroom.ts";
import { databaseFor, MINUTE, tempDir, testBoard } from "../support/board.ts";
import { cli } from "../support/cli.ts";
import { fixtureOf, SETTINGS } from "./fixture.ts";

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
  await closedOnes(test);
  await openOnes(test);
  const { token } = await test.board.store.write((tx) => createToken(tx, { kind: "agent", id: "bo" }));
  const { bulletins } = await test.ok("operator", "export");
  await test.board.close();

  const url = databaseFor(home);
  expect(await cli(home, ["copy", "--to", url])).toMatchObject({ code: 0 });
  writeFileSync(fixtureOf(FORMAT_VERSION, "db.gz"), gzipSync(readFileSync(sqlitePath(home))));
  writeFileSync(fixtureOf(FORMAT_VERSION, "sql.gz"), gzipSync(dumpOf(url)));
  const kept = { nowMs: test.clock.nowMs, token, bulletins };
  writeFileSync(fixtureOf(FORMAT_VERSION, "json"), `${JSON.stringify(kept, null, 1)}\n`);
});
