import { describe, expect, it } from "vitest";
import { DAY, MINUTE, testBoard } from "../../../test/support/board.ts";
import { couriersFor } from "../../delivery/wake-courier.ts";

const DROP = { topic: "Drop the orders table?", body: "Nothing reads it." };
const WHY = "Billing reads it nightly.";
const AGENTS = ["lead", "ada", "bo", "cy", "di", "ed"];
const VAULT = { boards: { vault: { members: ["lead", "ada", "bo"] } } };
const BARRED = { approved: null, escalation: { reason: "objected_before" } };

function world(settings = {}, options = { hostAgents: AGENTS }) {
  const t = testBoard({ settings, ...options });
  const ask = (protocol, subscribers, poster = "lead", more = {}) =>
    t.post({ ...DROP, protocol, subscribers, ...more }, poster);
  const update = (bulletinId, action, args, who = "lead") =>
    t.ok(who, "update", { bulletinId, action, ...args });
  async function vote(id, positions, verb = "respond") {
    const { revision } = await t.show(id);
    for (const [agent, position] of Object.entries(positions))
      await t[verb](agent, id, position, { revision, response: position === "oppose" ? WHY : "Seen." });
    return t.show(id);
  }
  /** ada objects, and the poster withdraws. */
  async function refused(protocol = "review", poster = "lead", more = {}) {
    const id = await ask(protocol, ["ada", "bo", "cy"].slice(0, more.board ? 2 : 3), poster, more);
    await vote(id, { ada: "oppose" });
    await update(id, "withdraw", {}, poster);
    return id;
  }
  return { ...t, ask, update, vote, refused };
}

describe("an objection to a text that is asked again", () => {
  it.each(["lead", "di", "operator"])("is not outvoted by a looser protocol of %s's", async (poster) => {
    const t = world();
    await t.refused("consensus");
    const id = await t.ask("majority", ["bo", "cy"], poster);
    expect(await t.vote(id, { bo: "align", cy: "align" })).toMatchObject({
      pending: ["ada"],
      approved: null,
    });
    expect(await t.vote(id, { ada: "oppose" })).toMatchObject(BARRED);
  });

  it.each([
    ["abstain", BARRED],
    ["align", { approved: true, standing: [] }],
  ])("stands until its author takes another position: %s", async (position, state) => {
    const t = world();
    await t.refused();
    const id = await t.ask("review", ["bo"]);
    expect(await t.vote(id, { bo: "align", cy: "align", ada: position })).toMatchObject(state);
  });

  it("outlasts its author's silence, and yields to a ruling or to unsubscribing", async () => {
    for (const end of [
      ["rule", { verdict: "approve", reason: "Billing has moved." }],
      ["unsubscribe", { subscribers: ["ada"] }],
    ]) {
      const t = world();
      await t.refused();
      const bulletinId = await t.ask("majority", ["bo"]);
      await t.vote(bulletinId, { bo: "align", cy: "align" });
      t.advance(2 * DAY);
      expect(await t.show(bulletinId)).toMatchObject(BARRED);
      await t.ok("operator", end[0], { bulletinId, ...end[1] });
      expect((await t.show(bulletinId)).approved).toBe(true);
    }
  });

  it("may be outvoted by the majority that was first asked, and not by friends added since", async () => {
    const [fair, padded] = [world(), world()];
    await fair.refused("majority");
    const same = await fair.ask("majority", ["bo"]);
    expect((await fair.vote(same, { ada: "oppose", bo: "align", cy: "align" })).approved).toBe(true);

    await padded.refused("majority");
    const id = await padded.ask("majority", ["di", "ed"]);
    const votes = { ada: "oppose", bo: "oppose", cy: "align", di: "align", ed: "align" };
    expect(await padded.vote(id, votes)).toMatchObject(BARRED);
  });

  it("binds a bulletin that was open already, though its author aligned there first", async () => {
    const t = world();
    const [first, second] = [await t.ask("review", ["ada"]), await t.ask("review", ["bo"])];
    await t.vote(second, { ada: "align" });
    await t.vote(first, { ada: "oppose" });
    expect(await t.vote(second, { bo: "align" })).toMatchObject({
      ...BARRED,
      standing: [{ bulletinId: first }],
    });
  });

  it("comes back with its text, and goes with a text that it never met", async () => {
    const t = world();
    const id = await t.ask("review", ["ada", "bo"]);
    await t.vote(id, { ada: "oppose", bo: "align" });
    await t.update(id, "amend", { body: "Archive it first." });
    await t.vote(id, { ada: "align" });
    await t.update(id, "amend", DROP);
    expect(await t.vote(id, { ada: "abstain", bo: "align" })).toMatchObject(BARRED);

    const other = world();
    const first = await other.ask("review", ["ada", "bo"]);
    await other.vote(first, { ada: "oppose", bo: "align" });
    await other.update(first, "amend", { body: "Truly, nothing reads it." });
    await other.update(first, "withdraw");
    const again = await other.ask("review", ["bo"], "lead", { body: "Truly, nothing reads it." });
    expect(await other.vote(again, { ada: "abstain", bo: "align" })).toMatchObject(BARRED);
  });

  it("is not pushed out of sight by many repeats, and lapses after escalationTimeout", async () => {
    const t = world();
    await t.refused("review", "operator");
    for (let run = 0; run < 21; run++)
      await t.update(await t.ask("review", ["bo"], "operator"), "withdraw", {}, "operator");
    const id = await t.ask("review", ["bo"], "operator");
    expect(await t.vote(id, { ada: "abstain", bo: "align" })).toMatchObject(BARRED);
    t.advance(7 * DAY);
    expect((await t.vote(await t.ask("review", ["bo"]), { bo: "align" })).approved).toBe(true);
  });

  it("is not pushed out of sight by others' objections", async () => {
    const t = world();
    await t.refused("consensus", "operator");
    for (let run = 0; run < 21; run++) {
      const id = await t.ask("review", ["bo"], "operator");
      await t.vote(id, { bo: "oppose" });
      await t.update(id, "withdraw", {}, "operator");
    }
    expect(await t.show(await t.ask("review", ["bo"], "operator"))).toMatchObject({
      escalation: { reason: "too_many_rounds" },
      standing: expect.arrayContaining([expect.objectContaining({ agentId: "ada" })]),
    });
  });

  it("stands if it came after an approval, however long ago that was asked", async () => {
    const t = world();
    const approve = async () => t.vote(await t.ask("review", ["bo"], "operator"), { bo: "align" });
    const first = await t.ask("review", ["ada"], "operator");
    await t.vote(first, { ada: "align" });
    for (let run = 0; run < 21; run++) expect((await approve()).approved).toBe(true);
    t.advance(MINUTE);
    await t.vote(first, { ada: "oppose" });
    const { id, pending } = await approve();
    expect(pending).toEqual(["ada"]);
    expect(await t.vote(id, { ada: "abstain" })).toMatchObject(BARRED);
  });

  it("is settled by a majority that outvoted it, and a late one can be outvoted again", async () => {
    const t = world();
    const ask = () => t.ask("majority", ["ada", "bo", "cy"], "operator");
    await t.vote(await ask(), { ada: "oppose", bo: "align", cy: "align" });
    for (let run = 0; run < 4; run++) {
      const id = await ask();
      expect((await t.show(id)).standing).toHaveLength(Math.min(run, 1));
      expect((await t.vote(id, { bo: "align", cy: "align", ada: "oppose" })).approved).toBe(true);
    }
  });

  it("is shown to the reviewers, the poster and the operator", async () => {
    const t = world();
    const first = await t.refused();
    const id = await t.ask("review", ["bo"]);
    const prompts = [];
    const wake = async ({ prompt }) => (prompts.push(prompt), {});
    const waker = { name: "test", concurrency: 4, agents: () => AGENTS, wake, tell: async () => {} };
    await t.worker(couriersFor(t.board, waker)).drain();
    expect(prompts.map((prompt) => prompt.split(WHY).length - 1)).toEqual([1, 1, 1]);
    await t.vote(id, { ada: "abstain", bo: "align", cy: "align" });
    for (const reader of ["lead", "operator"])
      expect((await t.show(id, reader)).outcome).toMatch(
        new RegExp(`ada: oppose \\(response, on ${first}\\)[^]*${WHY}`),
      );
  });

  it("stays sealed while it is sealed where it was given", async () => {
    const t = world();
    await t.vote(await t.ask("review", ["ada", "bo", "cy"]), { ada: "oppose", bo: "align" });
    const id = await t.ask("majority", ["di"], "operator");
    expect(await t.show(id, "di")).toMatchObject({ subscribers: ["ada", "di"], standing: [] });
    expect((await t.show(id)).standing).toMatchObject([{ agentId: "ada" }]);
  });
});

it("a reservation must become a condition, or be withdrawn by its author", async () => {
  const t = world();
  const first = await t.ask("review", ["ada", "bo", "cy"]);
  await t.vote(first, { ada: "partial", bo: "align", cy: "align" });
  await t.update(first, "withdraw");
  const votes = { ada: "partial", bo: "align", cy: "align" };
  expect(await t.vote(await t.ask("majority", ["bo"]), votes)).toMatchObject(BARRED);
  const review = await t.ask("review", ["bo"]);
  await t.vote(review, votes);
  await t.update(review, "accept");
  expect((await t.show(review)).resolution).toBe("conditional");
});

it("an operator's open condition is not shed by asking again", async () => {
  const t = world();
  const bulletinId = await t.ask("review", ["ada"]);
  await t.ok("operator", "rule", {
    bulletinId,
    verdict: "approve",
    reason: "Soon.",
    conditions: ["Back it up."],
  });
  expect(await t.vote(await t.ask("review", ["ada"]), { ada: "align" })).toMatchObject(BARRED);
});

it.each([0, 8])(
  "an approval with an open condition does not take effect %i days after a repeat is rejected",
  async (days) => {
    const t = world();
    const first = await t.ask("review", ["ada"]);
    await t.vote(first, { ada: "partial" });
    await t.update(first, "accept");
    const bulletinId = await t.ask("review", ["bo"], "cy");
    await t.ok("operator", "rule", { bulletinId, verdict: "reject", reason: "Keep it." });
    t.advance(days * DAY);
    await t.update(first, "fulfill", { conditionId: "c1", note: "Done." }, "ada");
    expect((await t.show(first)).approved).toBe(false);
  },
);

it("a required agent's abstention is not shed by moving to another board", async () => {
  const t = world({ boards: { data: { required: ["ada"] } } });
  await t.update(await t.ask("review", ["bo"], "lead", { board: "data" }), "withdraw");
  const moved = await t.vote(await t.ask("review", ["bo"]), { ada: "abstain", bo: "align" });
  expect(moved.escalation.reason).toBe("abstained");
});

describe("who is asked again", () => {
  it("is only the objectors for a script, which can so drop a broken seat", async () => {
    const t = world();
    await t.refused("review", "operator");
    const id = await t.ask("review", ["di"], "operator");
    expect(await t.vote(id, { ada: "align", di: "align" })).toMatchObject({
      subscribers: ["ada", "di"],
      approved: true,
    });
  });

  it.each([
    ["is gone", {}],
    ["has a broken waker", { ada: { webhook: "${UNSET_HOOK_URL}", secret: "dummy-secret-for-a-test" } }],
  ])("is nobody if an objector %s", async (_, ada) => {
    const others = { lead: {}, bo: {}, cy: {} };
    const t = world({ agents: { ...others, ada: {} } }, {});
    await t.refused();
    t.configure({ agents: { ...others, ...ada } });
    expect(await t.show(await t.ask("review", ["bo"]))).toMatchObject({ ...BARRED, pending: [] });
  });

  it("is nobody if the objection is hidden from the asker, and then only operators read it", async () => {
    const t = world(VAULT);
    const first = await t.refused("review", "lead", { board: "vault" });
    const posted = await t.ok("cy", "post", { ...DROP, protocol: "review", subscribers: ["di"] });
    const id = posted.bulletinId;
    expect(await t.show(id)).toMatchObject({ ...BARRED, pending: [], standing: [{ body: WHY }] });
    const seen = JSON.stringify([posted, await t.show(id, "cy"), await t.show(id, "di")]);
    expect(seen).not.toMatch(new RegExp(`\\bada\\b|Billing|vault|${first}`));
  });
});

describe("after three rounds of objection", () => {
  const TOO_MANY = { approved: null, escalation: { reason: "too_many_rounds" } };

  it("only an operator approves an agent's question, and that resets the count", async () => {
    const t = world();
    for (const poster of ["lead", "di", "lead"]) await t.refused("review", poster);
    const bulletinId = await t.ask("review", ["bo"]);
    expect(await t.show(bulletinId)).toMatchObject({ ...TOO_MANY, pending: [] });
    await t.ok("operator", "rule", { bulletinId, verdict: "approve", reason: "Billing has moved." });
    t.advance(MINUTE);
    expect((await t.vote(await t.ask("review", ["bo"]), { bo: "align" })).approved).toBe(true);
  });

  it.each([
    [1, { approved: true }],
    [2, TOO_MANY],
  ])("a contest counts like a repeat: %i before", async (repeats, state) => {
    const t = world();
    for (let run = 0; run < repeats; run++) await t.refused();
    const id = await t.ask("review", ["bo"]);
    await t.vote(id, { ada: "oppose", bo: "align", cy: "align" });
    await t.update(id, "contest", { note: "Billing has moved." });
    expect(await t.vote(id, { ada: "align", bo: "align", cy: "align" }, "critique")).toMatchObject(state);
  });

  it("a script may still ask", async () => {
    const t = world();
    for (let run = 0; run < 3; run++) await t.refused("review", "operator");
    expect((await t.vote(await t.ask("review", ["ada"], "operator"), { ada: "align" })).approved).toBe(true);
  });
});
