import { afterAll, beforeAll, expect, it } from "vitest";
import { startGateway } from "../../test/support/gateway/gateway.ts";
import { startModel } from "../../test/support/gateway/model.ts";

const POLICIES = {
  minimal: { profile: "minimal" },
  by_plugin: { allow: ["read", "bulletin-tools"] },
  by_glob: { allow: ["read", "Bulletin_*"] },
  left_out: { allow: ["read"] },
  denied: { deny: ["group:plugins"] },
};

let model;
let gateway;

beforeAll(async () => {
  model = await startModel(() => "Hello.");
  const entries = Object.fromEntries(Object.entries(POLICIES).map(([agent, tools]) => [agent, { tools }]));
  gateway = await startGateway({ model, agents: Object.keys(POLICIES), config: { agents: { entries } } });
});

afterAll(async () => {
  await gateway?.close();
  await model?.close();
});

const findings = async () => JSON.parse((await gateway.bulletin("doctor", "--json")).stdout).findings;

it("sees the plugin loaded, and names just the agents to whom the host offers no bulletin tools", async () => {
  await expect.poll(findings).toContainEqual(expect.objectContaining({ check: "worker", level: "ok" }));
  for (const agent of Object.keys(POLICIES)) await gateway.turn(agent, "Hello.");
  const without = model.requests
    .filter(({ tools }) => !tools.includes("bulletin_respond"))
    .map(({ agent }) => agent);
  expect(without).toEqual(["left_out", "denied"]);

  const problems = (await findings()).filter(({ level }) => level !== "ok");
  expect(problems).toMatchObject(
    without.map((agent) => ({ code: "tools_hidden", message: expect.stringContaining(`from ${agent}.`) })),
  );
});
