import { describe, expect, it } from "vitest";
import { MINUTE } from "../../test/support/board.ts";
import { searchBoard } from "../../test/support/search.ts";

const PRIVATE = { boards: { vault: { members: ["cy"] } } };

describe("what an agent may not see", () => {
  it("is found by its author and operators, and by the rest only while it is unsealed", async () => {
    const t = searchBoard();
    const id = await t.post({ protocol: "majority" });
    await t.respond("ada", id, "oppose", { response: "Zebra" });
    const finders = async () => {
      const found = [];
      for (const who of ["operator", "ada", "bo", "lead"])
        if ((await t.ids("zebra", who))[0]) found.push(who);
      return found;
    };
    expect(await finders()).toEqual(["operator", "ada"]);

    await t.respond("bo", id, "align");
    t.advance(31 * MINUTE);
    expect(await finders()).toEqual(["operator", "ada", "bo", "lead"]);

    await t.ok("operator", "retry", { bulletinId: id });
    expect(await finders()).toEqual(["operator", "ada"]);
  });

  it("changes no hit, rank or snippet, however much of it there is", async () => {
    async function resultsWith(secret) {
      const t = searchBoard(PRIVATE);
      const ids = [];
      for (const body of ["redis redis kafka", "redis kafka kafka", "redis", "kafka, redis and more"]) {
        ids.push(await t.post({ body }));
      }
      await t.respond("ada", ids[0], "oppose", { response: `${secret} `.repeat(50) });
      await t.respond("ada", ids[2], "oppose", { response: `${secret} kafka` });
      await t.postMany(210, (n) => ({ topic: secret, body: `${secret} ${n}` }), {
        board: "vault",
        subscribers: ["cy"],
      });
      const results = [];
      for (const query of ["redis", "kafka", "redis kafka", '"kafka redis"', "redis kafka zebra"]) {
        results.push(await t.search(query, "bo"));
      }
      return results;
    }
    const plain = await resultsWith("other");
    expect(plain.map(({ count }) => count)).toEqual([4, 3, 3, 1, 3]);
    expect(await resultsWith("redis")).toEqual(plain);
  });

  it("does not show, by snippet or by filter, who wrote an aliased response", async () => {
    async function resultsWith(first, second) {
      const t = searchBoard();
      const id = await t.post();
      await t.respond("ada", id, "align", { response: first });
      await t.respond("bo", id, "align", { response: second });
      await t.respond("cy", id, "align");
      return [await t.search("risk", "cy"), await t.search("low", "cy", { agent: "ada" })];
    }
    const results = await resultsWith("Risk is low", "Risk is big");
    expect(results.map(({ count }) => count)).toEqual([1, 1]);
    expect(await resultsWith("Risk is big", "Risk is low")).toEqual(results);
  });

  it("is no precedent for it, in its own post or in a wake", async () => {
    const t = searchBoard(PRIVATE);
    const question = { topic: "Acquire Initech", body: "They are cheap." };
    const hidden = await t.post(
      { ...question, board: "vault", subscribers: ["cy"], protocol: "fyi" },
      "operator",
    );
    const outsider = await t.ok("bo", "post", { ...question, subscribers: ["ada"], protocol: "fyi" });
    expect(outsider.related).toEqual([]);

    const member = await t.ok("cy", "post", { ...question, subscribers: ["ada"] });
    expect(member.related.map(({ id }) => id)).toEqual([outsider.bulletinId, hidden]);
    const [exported] = (await t.ok("ada", "export", { bulletinId: member.bulletinId })).bulletins;
    expect(exported.related).toEqual([outsider.bulletinId]);
    const [prompt] = await t.wakeAll();
    expect(prompt).toContain(outsider.bulletinId);
    expect(prompt).not.toContain(hidden);
  });
});
