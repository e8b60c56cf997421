import { existsSync } from "node:fs";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { createBoard } from "../board/open/create-board.ts";
import { listLiveWorkers } from "../store/workers.ts";
import plugin from "./plugin.ts";

// What a real gateway does with the plugin is in test/host. This is what one cannot be made to do on cue.
let stateDir, listeners, services;

function register(entry = plugin) {
  const tools = new Map();
  const config = {
    agents: { entries: { lead: {}, db: {} } },
    plugins: { entries: { "bulletin-tools": { hooks: { allowConversationAccess: true } } } },
  };
  const ignore = () => {};
  entry.register({
    logger: { warn: ignore },
    session: {},
    runtime: {
      state: { resolveStateDir: () => stateDir },
      config: { current: () => config },
      events: { onAgentEvent: (listener) => (listeners.add(listener), () => listeners.delete(listener)) },
    },
    registerTool: (create, { name }) => tools.set(name, create),
    registerService: (service) => services.push(service),
    registerHttpRoute: ignore,
    registerGatewayMethod: ignore,
    registerCommand: ignore,
    registerInteractiveHandler: ignore,
    on: ignore,
  });
  return tools;
}

async function liveWorkers() {
  const board = createBoard({ home: join(stateDir, "mailroom"), env: {} });
  return board.store.read(listLiveWorkers).finally(() => board.close());
}

beforeEach(async () => {
  stateDir = await mkdtemp(join(tmpdir(), "bulletin-plugin-"));
  [listeners, services] = [new Set(), []];
  vi.stubEnv("BULLETIN_HOME", "");
});
afterEach(async () => {
  for (const service of services) await service.stop();
  vi.useRealTimers();
  vi.unstubAllEnvs();
  await rm(stateDir, { recursive: true });
});

describe("registering", () => {
  it("touches no file, and offers the tools that the manifest declares", async () => {
    const tools = register();
    const manifest = JSON.parse(
      await readFile(new URL("../../openclaw.plugin.json", import.meta.url), "utf8"),
    );

    expect([...tools.keys()]).toEqual(manifest.contracts.tools);
    expect(Object.keys(manifest.toolMetadata)).toEqual(manifest.contracts.tools);
    expect(existsSync(join(stateDir, "mailroom"))).toBe(false);
  });

  it("40 times, from separate copies of the module, leaves one worker and one set of timers", async () => {
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    const running = async () => {
      await expect.poll(liveWorkers, { timeout: 30_000 }).not.toEqual([]);
      return { workers: (await liveWorkers()).length, timers: vi.getTimerCount(), listeners: listeners.size };
    };
    register();
    await services[0].start();
    const once = await running();

    for (let copy = 1; copy < 40; copy++) {
      register((await import(/* @vite-ignore */ `./plugin.ts?copy=${copy}`)).default);
      await services[copy].start();
    }
    // The host may stop an older copy after it has started a newer one.
    await services[0].stop();

    expect(once).toMatchObject({ workers: 1, listeners: 1 });
    expect(once.timers).toBeGreaterThan(0);
    expect(await running()).toEqual(once);
    await services[39].stop();
    expect([await liveWorkers(), vi.getTimerCount(), listeners.size]).toEqual([[], 0, 0]);
  });
});

describe("with no service running", () => {
  const post = { topic: "Ship it", body: "Now.", subscribers: ["db"] };
  const callAs = async (context) =>
    (await register().get("bulletin_post")(context).execute("call", post)).details;

  it("a tool still works on the mailroom", async () => {
    expect(await callAs({ agentId: "lead" })).toMatchObject({ status: "ok", subscribers: ["db"] });
  });

  it("a caller that the host does not name is refused", async () => {
    expect(await callAs({})).toMatchObject({ status: "error", code: "no_agent" });
  });

  it("a mailroom that cannot be opened gives a coded error", async () => {
    await writeFile(join(stateDir, "mailroom"), "");
    const result = await callAs({ agentId: "lead" });
    expect(result).toMatchObject({ status: "error", message: expect.stringContaining("mailroom") });
    expect(result.code).not.toBe("internal_error");
  });
});
