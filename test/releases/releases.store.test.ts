import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { gunzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { requireBulletin } from "../../src/board/access/visibility.ts";
import { sqlitePath } from "../../src/board/open/open-store.ts";
import { chatCouriers } from "../../src/chat/couriers.ts";
import { couriersFor } from "../../src/delivery/wake-courier.ts";
import { holdCall } from "../../src/guards/hold-call.ts";
import { FORMAT_VERSION } from "../../src/store/migrate.ts";
import { loadOrigin } from "../../src/store/origins.ts";
import { readAddress } from "../../src/store/postgres/address.ts";
import { findToken } from "../../src/store/tokens.ts";
import { startHostChannel } from "../support/chat/host.ts";
import { query } from "../support/postgres/server.ts";
import { databaseFor, MINUTE, tempDir, testBoard } from "../support/board.ts";
import { attachFee, fixtureOf, GUARDED_CALL, ORIGIN, REQUEST, SETTINGS, WITH_SECRET } from "./fixture.ts";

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

  it("takes a post for a repeat of one that is open", async () => {
    const { ok, kept } = await openKept(version);
    // Nobody posted a claim, or those with ids from the earlier plugin.
    const open = kept.bulletins.filter(
      (each) => each.status === "open" && each.revision === 1 && !each.claim && !each.id.startsWith("blt-17"),
    );
    expect(open).not.toEqual([]);
    for (const { id, createdBy, topic, body, options, protocol, board, subscribers } of open) {
      const posted = await ok(createdBy, "post", { topic, body, options, protocol, board, subscribers });
      expect(posted).toMatchObject({ bulletinId: id, duplicate: true });
    }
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

describe.each(versions.filter((version) => version >= 2))("what format %i also keeps", (version) => {
  it("gives back a review's notes, attachments, origin and bill", async () => {
    const { ok, board } = await openKept(version);
    expect((await ok("operator", "list", { bulletinId: "fee", attachments: true })).bulletins).toMatchObject([
      {
        notes: [{ text: "Finance asked for it." }],
        attachments: attachFee(3),
        usage: { inputTokens: 1000, outputTokens: 100, cost: 0.00225 },
      },
    ]);
    const origin = board.store.read(async (tx) => loadOrigin(tx, await requireBulletin(tx, "fee", null)));
    expect(await origin).toEqual(ORIGIN);
  });

  it("leaves an operator's condition to an operator", async () => {
    const { call, ok } = await openKept(version);
    const fulfill = { bulletinId: "fee", action: "fulfill", conditionId: "c1", note: "Done." };
    expect(await call("ada", "update", fulfill)).toMatchObject({ code: "forbidden" });
    await ok("operator", "update", fulfill);
  });

  it("lets an approved call run once", async () => {
    const { board } = await openKept(version);
    const attempt = async () => (await holdCall(board, GUARDED_CALL, { waitMs: 0 })).allowed;
    expect([await attempt(), await attempt()]).toEqual([true, false]);
  });

  it("gives the same statistics from its stored figures as without them", async () => {
    const { ok, board } = await openKept(version);
    const fromStored = await ok("operator", "stats");
    const removed = await board.store.write(({ db }) =>
      db.deleteFrom("figures").returning("bulletin_seq").execute(),
    );
    expect(removed).not.toEqual([]);
    expect(await ok("operator", "stats")).toEqual(fromStored);
  });
});

describe.each(versions.filter((version) => version >= 3))("what format %i keeps besides", (version) => {
  it("gives a held call's evidence to its reviewer, and not to another agent", async () => {
    const { kept, show } = await openKept(version);
    const { id } = kept.bulletins.find(({ heldCall }) => heldCall);
    expect((await show(id, "ada")).evidence.parts).toContainEqual(REQUEST);
    expect(JSON.stringify(await show(id, "cy"))).not.toContain(REQUEST.text);
  });

  it("keeps a replaced answer, and lets the raiser confirm an open claim", async () => {
    const { show, respond } = await openKept(version);
    const { responses, conditions, approved } = await show("archive");
    expect(responses.filter(({ replaced }) => replaced)).toMatchObject([
      { agentId: "cy", position: "align" },
    ]);
    expect(approved).toBe(false);
    await respond("cy", conditions[0].claim.id, "align");
    expect(await show("archive")).toMatchObject({ approved: true });
  });

  it("keeps its house rules", async () => {
    const { ok } = await openKept(version);
    expect((await ok("operator", "remember")).houseRules).toMatchObject([
      { text: "Use the vault.", ruling: { bulletinId: "replica", verdict: "reject" } },
    ]);
  });

  it("masks a secret as it did before", async () => {
    const { post, show } = await openKept(version);
    const { body } = await show("replica");
    expect(body).toContain("[redacted:password:");
    expect(await show(await post(WITH_SECRET, "dev"))).toMatchObject({ body });
  });

  it("keeps an erased bulletin's rejection, and none of its words", async () => {
    const { ok, post, respond, show } = await openKept(version);
    expect(JSON.stringify(await ok("operator", "export"))).not.toContain("quokka");
    const again = await post({ topic: "Sell the quokka?", protocol: "review", subscribers: ["ada"] }, "dev");
    await respond("ada", again, "align");
    expect(await show(again)).toMatchObject({ status: "open", escalation: { reason: "rejected_before" } });
  });
});
