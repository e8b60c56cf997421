import { rm } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, inject, vi } from "vitest";
import { createBoard } from "../../../src/board/open/create-board.ts";
import { startGateway } from "./gateway.ts";
import { startModel } from "./model.ts";
import { startTappedGateway } from "./tapped-gateway.ts";
import { AGENTS, teamOn } from "./team.ts";

/** The owner's number on the shared gateway's Signal channel. */
export const OWNER = "+15550001";

/** Further agents of the shared gateway, each under another kind of tool policy. */
export const POLICIES = {
  minimal: { profile: "minimal" },
  by_plugin: { allow: ["read", "bulletin-tools"] },
  by_glob: { allow: ["read", "Bulletin_*"] },
  left_out: { allow: ["read"] },
  denied: { deny: ["group:plugins"] },
};

const SHARED = {
  agents: [...AGENTS, ...Object.keys(POLICIES)],
  plugins: ["chat-plugin/signal", "rewriter"].map((folder) => join(import.meta.dirname, folder)),
  config: {
    agents: {
      entries: Object.fromEntries(Object.entries(POLICIES).map(([agent, tools]) => [agent, { tools }])),
    },
    channels: { signal: { enabled: true } },
    commands: { ownerAllowFrom: [`signal:${OWNER}`] },
    // A wake is no spawned helper, so the policy for those must not reach it.
    tools: { subagents: { tools: { deny: ["bulletin_respond"] } } },
  },
};

/** `lead` posts for every file, which may take it past the default limit. */
const SHARED_SETTINGS = { maxPostsPerHour: 10_000 };

async function startTeam(start, options) {
  const model = await startModel();
  return teamOn(await start({ model, agents: AGENTS, ...options }), model);
}

function beforeEachTest(current) {
  beforeEach(({ onTestFailed }) => {
    current().reset();
    onTestFailed(() => console.error(current().gateway.log().slice(-6000)));
  });
}

/** A gateway of the enclosing suite's own, for a test of an install, a restart or the host's config. */
export function useOwnGateway(keep, options = {}) {
  let team;
  beforeAll(async () => {
    team = await startTeam(startGateway, options);
    keep({ model: team.model, gateway: team.gateway, team });
  });
  beforeEachTest(() => team);
  afterAll(async () => {
    await team?.gateway.close();
    await team?.model.close();
  });
}

/** It ends with this process, and its state folder goes with the run's package. */
async function startShared() {
  const team = await startTeam(startTappedGateway, {
    ...SHARED,
    parent: join(inject("packed").tarball, ".."),
  });
  const { writeSettings } = team.gateway;
  team.gateway.writeSettings = (settings) => writeSettings({ ...SHARED_SETTINGS, ...settings });
  return team;
}

/** Leaves no open bulletin and nothing to deliver. Closed bulletins stay, since the host remembers their ids. */
async function tidy({ gateway, cli }) {
  await gateway.breakSubagent("none");
  await cli("pause");
  const listOpen = async () => (await cli("list", "--status=open", "--limit=100")).bulletins;
  // Posters go first, since a poster is given a turn to hear of anyone else's act.
  for (const { id, createdBy } of await listOpen()) await cli("withdraw", id, `--as=${createdBy}`);
  for (const { id } of await listOpen()) await cli("withdraw", id);
  expect(await listOpen()).toEqual([]);
  await gateway.writeSettings({});
  const board = createBoard({ home: gateway.mailroom, env: {} });
  // A delivery that the gateway has in hand must end first, or it would reach the next file's model.
  async function dropDeliveries() {
    await board.store.write(({ db, nowMs }) =>
      db
        .deleteFrom("outbox")
        .where("state", "in", ["pending", "dead"])
        .where("lease_until", "<=", nowMs)
        .execute(),
    );
    const { pendingCount, deadCount } = await cli("outbox");
    return pendingCount + deadCount === 0;
  }
  await vi.waitUntil(dropDeliveries, { timeout: 150_000, interval: 250 }).finally(() => board.close());
  await cli("resume");
}

let shared;

/**
 * The gateway that every file in this process shares. `keep` is given it, with its model and team.
 * A file starts with `settings`, no open bulletin, an empty log and no record of requests or messages.
 * A test that changes the host's config must change it back.
 */
export function useGateway(keep, settings = {}) {
  let team;
  beforeAll(async () => {
    team = await (shared ??= startShared());
    const { model, gateway } = team;
    await gateway.writeSettings(settings);
    await rm(join(gateway.stateDir, "sent.jsonl"), { force: true });
    gateway.clearLog();
    model.requests.length = 0;
    keep({ model, gateway, team });
  });
  beforeEachTest(() => team);
  afterAll(() => team && tidy(team));
}
