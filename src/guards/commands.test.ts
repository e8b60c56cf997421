import { expect, it } from "vitest";
import { recordWorker } from "../store/workers.ts";
import { testBoard } from "../../test/support/board.ts";
import { cli } from "../../test/support/cli.ts";

const shell = { tools: ["exec"], match: ["git push*--force"], subscribers: ["db"] };
const agents = { dev: {}, db: {} };

it("guards test names each guard that would hold a call, and posts nothing", async () => {
  const { home, ok } = testBoard({
    settings: { guards: { shell, junior: { ...shell, agents: ["intern"] } } },
  });
  const test = (...words) => cli(home, ["guards", "test", ...words]);

  const cause = `"GIT push origin --force" matches the pattern "git push*--force". It runs in "${process.cwd()}/src".\n`;
  expect((await test("exec", "cd src && GIT push origin --force")).stdout).toBe(
    `The guard "shell" would hold this call, and ask db.\n${cause}` +
      `The guard "junior" would hold this call from intern, and ask db.\n${cause}`,
  );
  const asDev = await test("exec", "git push --force", "--as", "dev", "--json");
  expect(asDev.json()).toMatchObject({ held: true, guards: ["shell"] });
  expect(await test("exec", "git push")).toMatchObject({
    code: 0,
    stdout: "No guard would hold this call.\n",
  });
  expect((await ok("operator", "list")).bulletins).toEqual([]);
});

async function diagnose(guards, facts) {
  const { home, board, clock } = testBoard({ settings: { guards, agents } });
  clock.nowMs = Date.now();
  if (facts) await board.store.write((tx) => recordWorker(tx, { id: "w", role: "gateway", facts }));
  const { findings } = (await cli(home, ["doctor", "--json"], { env: { HOME: home } })).json();
  return findings.filter(({ check }) => check === "guards").map(({ code }) => code);
}

it.each([
  ["nothing of guards if there are none", undefined, undefined, []],
  ["that no hook is active", { shell }, undefined, ["no_guard_hook"]],
  ["that a gateway on an earlier release has no hook", { shell }, {}, ["no_guard_hook"]],
  ["that a gateway checks calls", { shell }, { holdsCalls: true }, ["ok"]],
  [
    "that a subscriber is unknown",
    { shell: { ...shell, subscribers: ["dba"] } },
    { holdsCalls: true },
    ["ok", "guard_cannot_ask"],
  ],
  [
    "that a guard is for an agent that nobody knows",
    { shell: { ...shell, agents: ["dev", "dve"] } },
    { holdsCalls: true },
    ["ok", "guard_agent_unknown"],
  ],
  [
    "that an agent would review itself",
    { shell: { ...shell, agents: ["db"] } },
    { holdsCalls: true },
    ["ok", "guard_cannot_ask"],
  ],
])("doctor says %s", async (_, guards, facts, codes) => expect(await diagnose(guards, facts)).toEqual(codes));
