import { expect, it } from "vitest";
import { describeAgents } from "../../src/config/host-config.ts";
import { registerAgentsChore } from "../../src/delivery/run-worker.ts";
import { couriersFor } from "../../src/delivery/wake-courier.ts";
import { testBoard } from "../support/board.ts";
import { cli } from "../support/cli.ts";

/** A gateway has recorded its agents, and the board that is read knows of them only by that. */
async function withGateway(entries, options) {
  const world = testBoard(options);
  const register = registerAgentsChore(
    {
      ...world.board,
      hostAgents: () => Object.keys(entries),
      describeHostAgents: () => describeAgents({ agents: { entries } }, world.home, {}),
    },
    "host",
  );
  await register.run();
  return { ...world, register };
}

it("takes what an agent is for from the settings, or else from its host, and follows a change", async () => {
  const entries = { db: { description: "Tables\nand indexes." }, ops: { description: "Servers." } };
  const settings = { agents: { ops: { about: "On call." }, ide: {} } };
  const world = await withGateway(entries, { settings, groups: { infra: ["db", "ops"] } });
  expect(await world.ok("db", "list", { agents: true })).toMatchObject({
    agents: [
      { id: "db", about: "Tables and indexes.", reachable: true },
      { id: "ide", about: null, reachable: false },
      { id: "ops", about: "On call.", reachable: true },
    ],
    groups: { infra: ["db", "ops"] },
  });
  entries.db.description = "Backups.";
  await world.register.run();
  expect((await cli(world.home, ["agents"])).stdout).toBe(
    "db   Backups.\nide  (nothing can wake it)\nops  On call.\n\nGroups\n  infra: db, ops\n",
  );

  await world.post({ subscribers: ["db"] });
  const prompts = [];
  const wake = async ({ prompt }) => (prompts.push(prompt), { answersLater: true });
  await world
    .worker(couriersFor(world.board, { name: "test", concurrency: 1, agents: () => ["db"], wake }))
    .drain();
  expect(prompts).toEqual([expect.stringContaining('what you are there for: "Backups."')]);
});

it("shows an agent only those who share a board with it, in a list and in a refusal", async () => {
  const boards = { general: { members: ["lead", "db"] }, vault: { members: ["legal", "db"] } };
  const groups = { counsel: ["legal"], all: ["db", "legal"] };
  const world = await withGateway({ lead: {}, db: {}, legal: {} }, { settings: { boards }, groups });
  const seen = await world.ok("lead", "list", { agents: true });
  expect([seen.agents.map(({ id }) => id), seen.groups]).toEqual([["db", "lead"], { all: ["db"] }]);
  expect((await world.call("lead", "list", { agents: true, board: "vault" })).code).toBe("unknown_board");
  expect((await world.ok("db", "list", { agents: true })).agents).toHaveLength(3);
  const { message } = await world.call("lead", "post", { topic: "T", body: "B", subscribers: ["legel"] });
  expect(message).toContain("You can ask: db, lead.");
  expect(message).not.toContain("legal");
});
