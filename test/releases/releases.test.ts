import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { gunzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { sqlitePath } from "../../src/board/open/open-store.ts";
import { chatCouriers } from "../../src/chat/couriers.ts";
import { couriersFor } from "../../src/delivery/waker-couriers.ts";
import { FORMAT_VERSION } from "../../src/store/migrate.ts";
import { readAddress } from "../../src/store/postgres/address.ts";
import { findToken } from "../../src/store/tokens.ts";
import { startHostChannel } from "../chat/stand-ins/host.ts";
import { query } from "../postgres/server.ts";
import { databaseFor, MINUTE, tempDir, testBoard } from "../support/board.ts";
import { fixtureOf, SETTINGS } from "./fixture.ts";

async function openKept(version) {
  const home = tempDir();
  const url = databaseFor(home);
  const unpack = (ending) => gunzipSync(readFileSync(fixtureOf(version, ending)));
  if (url) {
    await query(url, String(unpack("sql.gz")).replaceAll("SCHEMA_NAME", readAddress(url).schema));
  } else {
    mkdirSync(dirname(sqlitePath(home)));
    writeFileSync(sqlitePath(home), unpack("db.gz"));
  }
  const kept = JSON.parse(readFileSync(fixtureOf(version, "json"), "utf8"));
  const test = testBoard({ home, settings: SETTINGS });
  test.clock.nowMs = kept.nowMs;
  return { ...test, kept };
}

const versions = Array.from({ length: FORMAT_VERSION }, (_, at) => at + 1);

describe.each(versions)("a board kept in format %i", (version) => {
  it("gives back every bulletin and token", async () => {
    const { ok, board, kept } = await openKept(version);
    // An outcome is worded afresh at each reading, and may improve.
    const stored = kept.bulletins.map(({ outcome: _outcome, ...bulletin }) => bulletin);
    expect((await ok("operator", "export")).bulletins).toMatchObject(stored);
    expect(await board.store.read((tx) => findToken(tx, kept.token))).toMatchObject({ actor: { id: "bo" } });
  });

  it("is searchable, and still keeps its secrets", async () => {
    const { ok } = await openKept(version);
    const found = async (who, search) => (await ok(who, "list", { search })).bulletins.map(({ id }) => id);
    expect(await found("bo", "rotating cle 日本")).toEqual(["key"]);
    expect(await found("operator", "zeppelin")).toEqual(["pager"]);
    expect(await found("bo", "zeppelin")).toEqual([]);
    expect(await found("cy", "pager")).toEqual([]);
  });

  it("carries on with its waiting wakes, outcomes and messages", async () => {
    const { board, respond, show, worker, advance } = await openKept(version);
    const chat = await startHostChannel("signal");
    const told = [];
    const waker = {
      name: "test",
      concurrency: 1,
      agents: () => ["bo", "lead"],
      wake: ({ bulletinId }) => respond("bo", bulletinId, "align").then(() => ({})),
      tell: async ({ bulletin }) => void told.push(bulletin.topic),
    };
    const running = worker([...couriersFor(board, waker), ...chatCouriers(board, { host: chat.host })]);
    for (let minutes = 0; minutes < 10; minutes += 1) {
      await running.drain();
      advance(MINUTE);
    }

    expect(await show("pager")).toMatchObject({ resolution: "majority" });
    expect(new Set(told)).toEqual(new Set(["Which queue?", "Ship on Friday?", "Who takes the pager?"]));
    const alerts = chat.messages.filter(({ channel }) => channel === chat.channels.alerts);
    expect(alerts.map(({ quoted }) => quoted)).toContainEqual(expect.stringContaining("cy says oppose"));
  });
});
