import { expect, it } from "vitest";
import { POLICIES, useGateway } from "../../test/support/gateway/use-gateway.ts";

let model, gateway;
useGateway((started) => ({ model, gateway } = started));

const findings = async () => JSON.parse((await gateway.bulletin("doctor", "--json")).stdout).findings;

it("sees the plugin loaded, and names just the agents to whom the host offers no bulletin tools", async () => {
  await expect.poll(findings).toContainEqual(expect.objectContaining({ check: "worker", level: "ok" }));
  for (const agent of Object.keys(POLICIES)) await gateway.turn(agent, "Hello.");
  const without = model.requests
    .filter(({ agent, tools }) => agent in POLICIES && !tools.includes("bulletin_respond"))
    .map(({ agent }) => agent);
  expect(without).toEqual(["left_out", "denied"]);

  const problems = (await findings()).filter(({ level }) => level !== "ok");
  expect(problems).toMatchObject(
    without.map((agent) => ({ code: "tools_hidden", message: expect.stringContaining(`from ${agent}.`) })),
  );
});
