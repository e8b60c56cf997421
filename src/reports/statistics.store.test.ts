import { Value } from "typebox/value";
import { describe, expect, it } from "vitest";
import { StatisticsSchema } from "./schemas.ts";
import { holdCall } from "../guards/hold-call.ts";
import { recordWakeEnd, recordWakeStart } from "../store/wakes.ts";
import { DAY, MINUTE, testBoard } from "../../test/support/board.ts";
import { cli } from "../../test/support/cli.ts";

const agentsOf = ({ agents }) => Object.fromEntries(agents.map((agent) => [agent.agentId, agent]));

/** A consensus in which cy comes round, then next day a majority that escalates and one that closes early. */
async function history() {
  const t = testBoard();
  const agreed = await t.post({ protocol: "consensus" });
  t.advance(2 * MINUTE);
  for (const [agent, position] of [
    ["ada", "align"],
    ["bo", "align"],
    ["cy", "oppose"],
  ])
    await t.respond(agent, agreed, position);
  t.advance(4 * MINUTE);
  for (const agent of ["ada", "bo", "cy"]) await t.critique(agent, agreed, "align");

  t.advance(DAY);
  const ignored = await t.post({ protocol: "majority" });
  await t.board.store.write(async (tx) => {
    const id = await recordWakeStart(tx, 2, { agentId: "ada", round: "discussion", revision: 1 });
    await recordWakeEnd(tx, id, { failure: null, model: null, tokens: 500 });
  });
  await t.respond("ada", ignored, "abstain");
  t.advance(60 * MINUTE);
  await t.ok("operator", "rule", { bulletinId: ignored, verdict: "reject", reason: "No interest." });

  const quick = await t.post({ protocol: "majority", body: "Another plan." });
  t.advance(MINUTE);
  for (const agent of ["ada", "bo"]) await t.respond(agent, quick, "align");
  return t;
}

describe("statistics", () => {
  it("count outcomes, times, escalations and the bill", async () => {
    const stats = await (await history()).ok("operator", "stats");
    expect(Value.Check(StatisticsSchema, stats)).toBe(true);
    expect(stats).toMatchObject({
      total: { posted: 3, closed: 3, timeToClose: { medianMs: 6 * MINUTE, p90Ms: 60 * MINUTE }, tokens: 500 },
      protocols: [
        { protocol: "consensus", resolutions: { consensus: 1 }, escalationRate: 0 },
        {
          protocol: "majority",
          resolutions: { manual: 1, majority: 1 },
          escalationRate: 0.5,
          escalationReasons: { absent: 1 },
        },
      ],
      days: [
        { day: "2030-01-07", posted: 1, wakes: 0, tokens: null },
        { day: "2030-01-08", posted: 2, wakes: 1, tokens: 500 },
      ],
    });
  });

  it("hold silence against an agent only when its time ran out, and see who follows the majority", async () => {
    expect(agentsOf(await (await history()).ok("operator", "stats"))).toMatchObject({
      ada: { asked: 4, answerRate: 1, positions: { align: 3, abstain: 1 }, moveRate: null, wakes: 1 },
      bo: { asked: 4, answerRate: 0.75 },
      cy: {
        asked: 3,
        answered: 2,
        delay: { medianMs: 2 * MINUTE, p90Ms: 4 * MINUTE },
        inMinority: 1,
        moveRate: 1,
      },
    });
  });

  it("show an agent no sealed position, no aliased one and no private board", async () => {
    const t = testBoard({ settings: { boards: { vault: { members: ["cy"] } } } });
    await t.post({ board: "vault", subscribers: ["cy"] }, "operator");
    const id = await t.post();
    const objections = async (who) => agentsOf(await t.ok(who, "stats")).ada.positions.oppose;
    await t.respond("ada", id, "oppose");
    expect([await objections("bo"), await objections("ada"), await objections("operator")]).toEqual([
      0, 1, 1,
    ]);
    for (const agent of ["bo", "cy"]) await t.respond(agent, id, "align");
    expect(await objections("bo")).toBe(0);
    await t.ok("lead", "update", { bulletinId: id, action: "withdraw" });
    expect(await objections("bo")).toBe(1);
    expect((await t.ok("bo", "stats")).total.posted).toBe(1);
  });

  it("print as tables, within the filters", async () => {
    const { stdout } = await cli((await history()).home, ["stats", "--until", "2030-01-07"]);
    expect(stdout).toMatch(/^1 bulletin: 0 open, 1 closed\./);
    expect(stdout).toMatch(/^cy +100% \(2\/2\) +2m +1 +0 +1 +0 +100% \(1\/1\) +0 +– +–$/m);
    expect((await cli(testBoard().home, ["stats"])).stdout).toBe("0 bulletins: 0 open, 0 closed.\n");
  });
});

it("counts a held call that its reviewers refused as stopped, and as ended with no human", async () => {
  const guards = { all: { tools: ["exec"], subscribers: ["db"] } };
  const t = testBoard({ settings: { guards }, hostAgents: ["dev", "db"] });
  const held = { agentId: "dev", tool: "exec", args: { command: "launch" }, cwd: "/repo" };
  await t.respond("db", (await holdCall(t.board, held, { waitMs: 0 })).awaitedId, "oppose");
  t.advance(DAY);
  const { total } = await t.ok("operator", "stats", {});
  expect([total.resolutions, total.endedWithNoHuman]).toEqual([{ stopped: 1 }, 1]);
});
