import { afterEach, expect, it, onTestFinished, vi } from "vitest";
import { operations } from "../board/operations/index.ts";
import { BulletinError } from "../common/errors.ts";
import { runWorker } from "../delivery/run-worker.ts";
import { openBoard } from "../library/index.ts";
import plugin from "../openclaw/plugin.ts";
import { tempDir, testBoard } from "../../test/support/board.ts";
import { cli } from "../../test/support/cli.ts";
import { testServer } from "../../test/support/access.ts";

const SECRET = "s3cret-Token-123";
const settings = { gatewayToken: SECRET };

function plantedBug() {
  throw new TypeError(`could not use ${SECRET}`);
}
const breakList = () => vi.spyOn(operations.list, "prepare").mockImplementation(plantedBug);
afterEach(() => vi.restoreAllMocks());

function expectStack(log) {
  expect(log).toMatch(/TypeError: could not use \[redacted\]\n\s+at .*plantedBug/);
  expect(log).not.toContain(SECRET);
}

function expectNoStack(result) {
  expect(result).toMatchObject({ status: "error", code: "internal_error" });
  expect(JSON.stringify(result)).not.toMatch(/plantedBug|s3cret/);
}

it("the library gives the stack to onProblem", async () => {
  const log = [];
  const board = openBoard({ home: testBoard({ settings }).home, onProblem: (line) => log.push(line) });
  onTestFinished(() => board.close());
  breakList();
  expectNoStack(await board.list());
  expectStack(log.join("\n"));
});

it("the command line writes the stack to standard error", async () => {
  breakList();
  const { stdout, stderr } = await cli(testBoard({ settings }).home, ["list", "--json"]);
  expectNoStack(JSON.parse(stdout));
  expectStack(stderr);
});

it("the server logs the stack, from inside an operation or outside one", async () => {
  const { api, tokenFor, problems, board } = await testServer({ settings });
  const token = await tokenFor("operator");
  breakList();
  expectNoStack(await api(token, "list"));
  expectStack(problems.pop());
  vi.spyOn(board.store, "read").mockImplementation(plantedBug);
  expectNoStack(await api(token, "stats"));
  expectStack(problems.pop());
});

it("the plugin gives the stack to the host's logger", async () => {
  const { home } = testBoard({ settings });
  vi.stubEnv("BULLETIN_HOME", home);
  onTestFinished(() => vi.unstubAllEnvs());
  const [log, tools, stateDir] = [[], new Map(), tempDir()];
  const ignore = () => {};
  plugin.register({
    logger: { warn: (line) => log.push(line) },
    session: {},
    runtime: { state: { resolveStateDir: () => stateDir }, config: { current: () => ({}) } },
    registerTool: (create, { name }) => tools.set(name, create),
    registerService: ignore,
    registerHttpRoute: ignore,
    registerGatewayMethod: ignore,
    registerCommand: ignore,
    registerInteractiveHandler: ignore,
    on: ignore,
  });
  breakList();
  expectNoStack((await tools.get("bulletin_list")({ agentId: "main" }).execute("call", {})).details);
  expectStack(log.join("\n"));
});

it("a worker logs the stack of a chore and of a pass", async () => {
  const log = [];
  const worker = runWorker({
    board: testBoard({ settings }).board,
    role: "test",
    couriers: [{ name: "test", concurrency: 1, scope: plantedBug, deliver: plantedBug }],
    chores: [{ everyMs: 1000, run: async () => plantedBug() }],
    warn: (line) => log.push(line),
  });
  await expect.poll(() => log.length).toBeGreaterThan(1);
  await worker.stop();
  log.forEach(expectStack);
});

it("a courier's stack is logged, and is not stored in the outbox", async () => {
  const { post, worker, problems, ok } = testBoard({ settings, hostAgents: ["lead", "ada"] });
  await post({ subscribers: ["ada"] });
  const scope = () => ({ kinds: ["wake"], recipients: ["ada"] });
  await worker([{ name: "test", concurrency: 1, scope, deliver: plantedBug }]).drain();
  expectStack(problems.join("\n"));
  const outbox = JSON.stringify(await ok("operator", "outbox"));
  expect(outbox).toContain("could not use [redacted:credential:");
  expect(outbox).not.toContain("plantedBug");
});

it("an expected error is not logged", async () => {
  const { call, problems, board } = testBoard();
  expect(await call("operator", "list", { bulletinId: "nothing" })).toMatchObject({
    code: "unknown_bulletin",
  });
  board.logUnexpected(new BulletinError("forbidden", "No."));
  expect(problems).toEqual([]);
});
