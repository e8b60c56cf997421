import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { builtFile } from "../../test/support/cli.ts";
import { httpTransport, mailroom, mcpClient, PATIENT, testServer } from "../../test/support/access.ts";

const WAIT = { name: "bulletin_wait", arguments: { timeout: "10m" } };
const ERAS = { 2025: {}, 2026: { versionNegotiation: { mode: { pin: "2026-07-28" } } } };

/** `waits` counts the waits that are watching the board. */
async function setUp() {
  const t = await testServer();
  const { store } = t.board;
  const watch = store.watch.bind(store);
  let waits = 0;
  store.watch = (listener) => {
    const unwatch = watch(listener);
    waits += 1;
    return () => void ((waits -= 1), unwatch());
  };
  return { ...t, untilWaits: (count) => vi.waitUntil(() => waits === count, PATIENT) };
}

async function abandon(t, startWait) {
  const leaving = new AbortController();
  const waiting = startWait(await t.tokenFor("ada"), leaving.signal).catch(() => "abandoned");
  await t.untilWaits(1);
  leaving.abort();
  expect(await waiting).toBe("abandoned");
  await t.untilWaits(0);
  await t.post({ protocol: "fyi" });
  return (await t.ok("ada", "list")).message;
}

it("keeps the notices of a caller who abandons a wait on the API", async () => {
  const t = await setUp();
  expect(await abandon(t, (token, signal) => t.api(token, "wait", WAIT.arguments, { signal }))).toContain(
    "1 notice",
  );
});

describe.each([2025, 2026])("a wait over MCP, with the %i protocol", (era) => {
  const connect = (t, token) => mcpClient(httpTransport(t.url, token), ERAS[era]);

  it("keeps the notices of a caller who abandons it", async () => {
    const t = await setUp();
    const startWait = async (token, signal) => (await connect(t, token)).callTool(WAIT, { signal });
    expect(await abandon(t, startWait)).toContain("1 notice");
  });

  it("is not ended by another token's cancellation of the same request id", async () => {
    const t = await setUp();
    const waiting = (await connect(t, await t.tokenFor("ada"))).callTool(WAIT);
    const leaving = new AbortController();
    const other = (await connect(t, await t.tokenFor("bo")))
      .callTool(WAIT, { signal: leaving.signal })
      .catch(() => null);
    await t.untilWaits(2);
    leaving.abort();
    await other;
    await t.untilWaits(1);
    await t.post();
    expect((await waiting).structuredContent.timedOut).toBe(false);
  });

  it("reports progress while it lasts", async () => {
    const t = await setUp();
    const client = await connect(t, await t.tokenFor("ada"));
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    onTestFinished(() => void vi.useRealTimers());
    const seen = [];
    const waiting = client.callTool(WAIT, { onprogress: ({ progress }) => seen.push(progress) });
    await t.untilWaits(1);
    vi.advanceTimersByTime(10_000);
    await vi.waitUntil(() => seen.length >= 2, PATIENT);
    await t.post();
    expect((await waiting).structuredContent.timedOut).toBe(false);
    expect(seen.slice(0, 2)).toEqual([1, 2]);
  });
});

it("starts with no PATH, given the full paths of Node and the command", async () => {
  const home = mailroom();
  const env = { PATH: "", BULLETIN_HOME: home, OPENCLAW_STATE_DIR: home };
  const args = [builtFile(), "mcp", "--as", "ada"];
  const client = await mcpClient(new StdioClientTransport({ command: process.execPath, args, env }));
  expect((await client.listTools()).tools).toHaveLength(6);
});
