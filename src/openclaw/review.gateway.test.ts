import { describe, expect, it } from "vitest";
import { call } from "../board/call.ts";
import { localBoard } from "../board/open/create-board.ts";
import { USAGE } from "../../test/support/gateway/model.ts";
import { answer, wakeOf } from "../../test/support/gateway/scripts.ts";
import { useGateway } from "../../test/support/gateway/use-gateway.ts";

const SEATS = ["db", "ops", "sec"];
const REVIEW = { subscribers: SEATS, protocol: "review" };

let model, gateway, team;

const isTold = ({ agent, prompt }) => agent === "lead" && prompt.includes("You posted this");

async function readTimeline(bulletinId) {
  const board = localBoard(gateway.mailroom, { OPENCLAW_STATE_DIR: gateway.stateDir }, () => undefined);
  const operator = { actor: { kind: "operator", id: "operator" } };
  return call(board, "timeline", { bulletinId }, operator).finally(() => board.close());
}

/** Plays a review. Each seat answers as `judge` says, and the poster does `acts` in its turns, in order. */
async function play(post, judge, acts = []) {
  const from = model.requests.length;
  model.script = (request) => {
    const wake = request.agent !== "lead" && wakeOf(request);
    if (wake) {
      const { tool, args } = answer(request, judge(request));
      const seen = model.requests.slice(from).filter((each) => each.agent === request.agent);
      const revision = seen.filter((each) => wakeOf(each)?.tool === "bulletin_respond").length;
      return { tool, args: { ...args, revision } };
    }
    if (request.prompt.includes("Ask the team"))
      return { tool: "bulletin_post", args: { ...REVIEW, ...post } };
    if (!isTold(request) || acts.length === 0) return "Noted.";
    const [bulletinId] = /\bblt-\d+/.exec(request.prompt);
    return { tool: "bulletin_update", args: { bulletinId, ...acts.shift() } };
  };
  await gateway.turn("lead", "Ask the team.", `agent:lead:${post.topic.replaceAll(" ", "-")}`);
  const posted = model.requests.slice(from).find(({ agent, toolResult }) => agent === "lead" && toolResult);
  const { bulletinId: id } = JSON.parse(posted.toolResult);
  const hasEnded = async () => [null, "operator"].includes((await team.show(id)).waitingOn);
  await expect.poll(hasEnded, { timeout: 280_000 }).toBe(true);
  await team.settled();
  const requests = model.requests.slice(from);
  const { changes, wakes } = await readTimeline(id);
  return {
    bulletin: await team.show(id),
    calls: SEATS.map((seat) => requests.filter(({ agent }) => agent === seat).length),
    told: requests.filter(isTold),
    turns: wakes.filter(({ agentId }) => agentId === "lead"),
    actors: new Set(changes.map(({ by }) => by)),
    callsForHuman: changes
      .flatMap(({ events }) => events)
      .filter(({ type }) => /escalated|alerted/.test(type)),
  };
}

describe("a review on a real gateway", () => {
  useGateway((started) => ({ model, gateway, team } = started));

  it("passes a sound proposal in one call a seat", async () => {
    const { bulletin, calls, turns, told } = await play(
      { topic: "Add an index", body: "On orders.day." },
      () => "align",
    );
    expect(bulletin).toMatchObject({ resolution: "consensus", revision: 1 });
    expect([calls.filter(Boolean), turns.length, told.length]).toEqual([[1, 1, 1], 0, 1]);
  });

  it("has the poster mend a flawed one in its own session, in two calls a seat and with no human", async () => {
    const { bulletin, calls, turns, told, actors, callsForHuman } = await play(
      { topic: "Drop a table", body: "Drop legacy_orders." },
      ({ agent, prompt }) => (agent === "db" && !prompt.includes("snapshot") ? "oppose" : "align"),
      [{ action: "amend", body: "Take a snapshot, then drop legacy_orders." }],
    );
    expect(bulletin).toMatchObject({ resolution: "consensus", approved: true, revision: 2 });
    expect(calls).toEqual([2, 2, 2]);
    expect(told).toHaveLength(2);
    expect(told[0].prompt).toContain("db says oppose");
    expect(told[0].transcript).toContain("Ask the team.");
    expect(told[0].tools).toContain("exec");
    // The act, and the reply to its result.
    expect(turns).toMatchObject([{ failure: null, tokens: 2 * USAGE.total_tokens }]);
    expect(actors).toEqual(new Set(["lead", ...SEATS]));
    expect(callsForHuman).toEqual([]);
  });

  it("brings the longest dispute to the operator once, after eight calls a seat", async () => {
    const contest = (n) => ({ action: "contest", note: `Think again (${n}).` });
    const amend = (n) => ({ action: "amend", body: `Wipe the logs, plan ${n}.` });
    const acts = [contest(1), amend(2), contest(2), amend(3), contest(3), amend(4), contest(4)];
    // Reservations keep it going for as long as the rules allow, and the last critique is an objection.
    const { bulletin, calls, turns, callsForHuman } = await play(
      { topic: "Wipe the logs", body: "All of them.", subscribers: ["sec"] },
      () => (acts.length > 0 ? "partial" : "oppose"),
      acts,
    );
    expect(bulletin).toMatchObject({ escalation: { reason: "opposed" }, revision: 4 });
    expect([calls, turns.length, callsForHuman.length]).toEqual([[0, 0, 8], 7, 1]);
  });
});
