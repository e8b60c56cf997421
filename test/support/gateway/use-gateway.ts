import { afterAll, beforeAll, beforeEach } from "vitest";
import { startModel } from "./model.ts";
import { AGENTS, teamOn } from "./team.ts";

/** One gateway for the enclosing suite. `keep` is given it, with its model and team, once it is up. */
export function useGateway(keep, start, options = {}) {
  let model, gateway, team;
  beforeAll(async () => {
    model = await startModel();
    gateway = await start({ model, agents: AGENTS, ...options });
    team = teamOn(gateway, model);
    keep({ model, gateway, team });
  });
  beforeEach(({ onTestFailed }) => {
    team.reset();
    onTestFailed(() => console.error(gateway.log().slice(-6000)));
  });
  afterAll(async () => {
    await gateway?.close();
    await model.close();
  });
}
