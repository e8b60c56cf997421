import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { tempDir } from "../../test/support/board.ts";
import { findHolds } from "../guards/match.ts";
import { findPlace } from "./find-place.ts";

function place({ config = {}, entry, sandboxed = false, params, workspace = "/team/dev" }) {
  const runtime = {
    config: { current: () => config },
    sandbox: { resolveWorkspaceAuthority: () => ({ sandboxed }) },
    agent: { resolveAgentWorkspaceDir: () => workspace, session: { getSessionEntry: () => entry } },
  };
  const event = { toolName: "exec", params: { command: "ls", ...params } };
  return findPlace(runtime, event, { agentId: "dev", sessionKey: "agent:dev:main" });
}
const WITH_CODEX = { plugins: { entries: { codex: {} } } };
const ON_NODE = { cwd: null, elsewhere: "a remote node" };
const UNKNOWN = { cwd: null, likelyCwd: "/team/dev" };

it.each([
  [{ params: { workdir: "app" } }, { cwd: "/team/dev/app" }],
  [{ params: { host: "node" } }, ON_NODE],
  [{ entry: { execHost: "node" } }, ON_NODE],
  [{ config: { agents: { entries: { dev: { tools: { exec: { host: "node" } } } } } } }, ON_NODE],
  [{ sandboxed: true }, { ...UNKNOWN, elsewhere: "a sandbox" }],
  [{ sandboxed: true, config: { tools: { exec: { host: "gateway" } } } }, { cwd: "/team/dev" }],
  [{ entry: { agentHarnessId: "codex" } }, UNKNOWN],
  [{ config: WITH_CODEX }, UNKNOWN],
  [{ config: WITH_CODEX, entry: { agentHarnessId: "openclaw" } }, { cwd: "/team/dev" }],
])("places a call with %j", (given, expected) => {
  expect(place(given)).toEqual(expected);
});

it("holds a call for a script in its likely folder, and does not name that folder", () => {
  const workspace = tempDir();
  writeFileSync(join(workspace, "go.sh"), "echo launch > out");
  const guards = [{ name: "g", tools: ["exec"], risks: [], match: ["launch"], except: [] }];
  const call = {
    agentId: "dev",
    tool: "exec",
    args: { command: "bash go.sh" },
    ...place({ sandboxed: true, workspace }),
  };
  const holds = findHolds(guards, call);
  expect(holds).toHaveLength(1);
  expect(JSON.stringify(holds)).not.toContain(workspace);
});
