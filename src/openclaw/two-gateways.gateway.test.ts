import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { sqlitePath } from "../board/open/open-store.ts";
import { openDatabase } from "../store/sqlite/driver.ts";
import { mountSmallDisk, NEEDS_MOUNT } from "../../test/support/faults/small-disk.ts";
import { PASSWORD, startPostgres } from "../../test/support/postgres/server.ts";
import { startGateway } from "../../test/support/gateway/gateway.ts";
import { startModel } from "../../test/support/gateway/model.ts";
import { answerWakes, wakeOf } from "../../test/support/gateway/scripts.ts";
import { teamOn } from "../../test/support/gateway/team.ts";

let server, east, west;

async function startSite(agents) {
  const model = await startModel(answerWakes());
  return teamOn(await startGateway({ model, agents, settings: { database: server.url } }), model);
}

beforeAll(async () => {
  server = await startPostgres();
  east = await startSite(["lead", "db"]);
  west = await startSite(["ops", "sec"]);
});
beforeEach(({ onTestFailed }) => {
  onTestFailed(() => [east, west].forEach(({ gateway }) => console.error(gateway.log().slice(-4000))));
});
afterAll(async () => {
  for (const site of [east, west]) {
    await site?.gateway.close();
    await site?.model.close();
  }
  await server?.close();
});

const wakesAt = (site, id) => site.wakes(id).map((request) => `${request.agent} ${wakeOf(request).tool}`);
const bothRounds = (...agents) =>
  agents.flatMap((agent) => [`${agent} bulletin_critique`, `${agent} bulletin_respond`]);
const ask = (args = {}) =>
  west.gateway.invoke("ops", "bulletin_post", {
    topic: "Still there?",
    body: "Text. ".repeat(15_000),
    subscribers: "sec",
    protocol: "fyi",
    ...args,
  });

describe("two gateways on one PostgreSQL database", () => {
  it("take a bulletin to consensus, each waking only its own agents", async () => {
    await expect.poll(async () => (await east.outbox()).workers).toEqual(["gateway", "gateway"]);
    const id = await east.post("Drop the old index", {
      protocol: "consensus",
      subscribers: ["db", "ops", "sec"],
    });
    const told = await east.outcome(id);
    await east.settled();

    expect(told.prompt).toContain("3 of 3 answered");
    const { bulletins } = await west.gateway.invoke("sec", "bulletin_list", { search: "old index" });
    expect(bulletins).toMatchObject([{ id, resolution: "consensus", approved: true }]);
    expect(wakesAt(east, id).toSorted()).toEqual(bothRounds("db"));
    expect(wakesAt(west, id).toSorted()).toEqual(bothRounds("ops", "sec"));
    expect([east.outcomes(id).length, west.outcomes(id).length]).toEqual([1, 0]);
  });

  it("outlive a crash of the database, and carry on by themselves", async () => {
    await server.stop("immediate");
    expect(await ask()).toMatchObject({ status: "error", code: "database_unavailable" });
    await server.start();
    const id = await east.post("Raise the pool size", { subscribers: ["ops"] });
    expect((await east.outcome(id)).prompt).toContain("majority");
    expect(east.gateway.log() + west.gateway.log()).not.toContain(PASSWORD.slice(3));
  });
});

describe("a gateway keeps running, and recovers, when its SQLite database", () => {
  let path;

  // Going back to PostgreSQL makes the gateway let go of the file, so that each test can lay its own.
  beforeEach(async () => {
    await west.gateway.writeSettings({ database: server.url });
    await west.gateway.invoke("ops", "bulletin_list");
    path = sqlitePath(west.gateway.mailroom);
    rmSync(dirname(path), { recursive: true, force: true });
    mkdirSync(dirname(path));
  });

  async function expectRefusal(code) {
    expect(await ask({ topic: "Refused?" })).toMatchObject({
      code,
      message: expect.stringMatching(/database/),
    });
    expect(await west.gateway.turn("sec", "Good morning.")).toBe("Noted.");
  }

  it("is corrupt", async () => {
    const garbage = "Dear diary, ".repeat(500);
    writeFileSync(path, garbage);
    await west.gateway.writeSettings({});
    await expectRefusal("database_corrupt");
    expect(readFileSync(path, "utf8")).toBe(garbage);
    rmSync(path);
    expect(await ask()).toMatchObject({ status: "ok" });
  });

  it("is from a newer release", async () => {
    const newer = openDatabase(path);
    newer.exec(
      "pragma journal_mode = wal; create table migrations (version); insert into migrations values (999)",
    );
    newer.close();
    const before = readFileSync(path);
    await west.gateway.writeSettings({});
    await expectRefusal("database_too_new");
    expect(readFileSync(path).equals(before)).toBe(true);
  });

  it("is on a full disk", async ({ skip }) => {
    const disk = mountSmallDisk(dirname(path));
    if (!disk) return skip(NEEDS_MOUNT);
    onTestFinished(disk.unmount);
    await west.gateway.writeSettings({});
    expect(await ask()).toMatchObject({ status: "ok" });
    disk.fill();
    await expectRefusal("disk_full");
    disk.free();
    expect(await ask({ topic: "Refused?" })).toMatchObject({ status: "ok", duplicate: false });
  });
});
