import { describe, expect, it } from "vitest";
import { scorePrecedents } from "../../bench/precedent-set.ts";
import { searchBoard } from "../../test/support/search.ts";

describe("precedent", () => {
  it("gives the poster and each woken agent an earlier bulletin with its outcome", async () => {
    const t = searchBoard();
    const earlier = await t.post({
      topic: "Move sessions to Redis?",
      protocol: "majority",
      subscribers: ["bo"],
    });
    await t.respond("bo", earlier, "oppose");
    await t.post({ topic: "Hire a designer", body: "For the logo.", protocol: "fyi" });

    const posted = await t.ok("lead", "post", {
      topic: "Redis as session store",
      body: "Yes?",
      subscribers: ["ada"],
    });
    expect(posted.related).toMatchObject([{ id: earlier, resolution: "rejected", approved: false }]);
    const line = `- ${earlier} "Move sessions to Redis?" closed as rejected`;
    expect(posted.message).toContain(line);
    expect((await t.wakeAll())[0]).toContain(line);
  });

  it("gives the three closest at most, and none for a new subject", async () => {
    const t = searchBoard();
    const topics = [
      "Rotate signing keys",
      "Rotate signing keys weekly",
      "Rotate SSH keys",
      "Rotate signing keys by cron job",
    ];
    const ids = await t.postMany(4, (n) => ({ topic: topics[n], body: "Please decide." }));
    const related = async (topic) =>
      (await t.ok("lead", "post", { topic, body: "Please decide.", subscribers: ["ada"] })).related;
    const closest = await related("Should we rotate the signing keys?");
    expect(closest).toHaveLength(3);
    expect(closest[0].id).toBe(ids[0]);
    expect(await related("Should we repaint the office?")).toEqual([]);
  });

  it("keeps the precision and recall that the manual states", async () => {
    expect(await scorePrecedents(searchBoard().board, 0)).toEqual({
      tuning: { right: 35, given: 39, due: 40 },
      "held-out": { right: 25, given: 28, due: 30 },
    });
  });
});
