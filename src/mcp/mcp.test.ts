import { readFileSync } from "node:fs";
import { join } from "node:path";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, it } from "vitest";
import { builtFile, cli, spawnCli } from "../../test/support/cli.ts";
import { httpTransport, mailroom, mcpClient, PATIENT, testServer } from "../../test/support/access.ts";

const stdio = (agent, home, env = {}) =>
  new StdioClientTransport({
    command: process.execPath,
    args: [builtFile(), "mcp", "--as", agent],
    env: { BULLETIN_HOME: home, OPENCLAW_STATE_DIR: home, ...env },
  });

/** Each gives the way to make a transport for an agent, on one mailroom. */
const TRANSPORTS = {
  async stdio() {
    const home = mailroom();
    return async (agent) => stdio(agent, home);
  },
  async http() {
    const t = await testServer();
    return async (agent) => httpTransport(t.url, await t.tokenFor(agent));
  },
  async "stdio to a remote board"() {
    const t = await testServer();
    return async (agent) =>
      stdio(agent, mailroom(), { BULLETIN_URL: t.url, BULLETIN_TOKEN: await t.tokenFor(agent) });
  },
};

const ERAS = { 2025: {}, 2026: { versionNegotiation: { mode: { pin: "2026-07-28" } } } };

describe.each([
  ["stdio", 2025],
  ["stdio", 2026],
  ["http", 2025],
  ["http", 2026],
  ["stdio to a remote board", 2025],
])("the official client over %s, with the %i protocol", (kind, era) => {
  it("drives every tool", async () => {
    const transportFor = await TRANSPORTS[kind]();
    async function connect(agent) {
      const client = await mcpClient(await transportFor(agent), ERAS[era]);
      // Once it has listed them, the client checks each result against its tool's output schema.
      await client.listTools();
      expect(client.getInstructions()).toContain("bulletin_wait");
      return async (name, args) => {
        const result = await client.callTool({ name: `bulletin_${name}`, arguments: args });
        expect(JSON.parse(result.content[0].text)).toEqual(result.structuredContent);
        expect(result.isError).toBe(result.structuredContent.status === "error");
        return result.structuredContent;
      };
    }
    const [lead, ada] = await Promise.all([connect("lead"), connect("ada")]);

    const owed = ada("wait");
    const mangled = {
      topic: "Ship it?",
      body: "The plan.",
      subscribers: '["Ada"]',
      protocol: "CONSENSUS",
      urgent: "false",
      options: null,
    };
    const { bulletinId } = await lead("post", mangled);
    expect(await owed).toMatchObject({ timedOut: false, bulletins: [{ id: bulletinId }] });
    const outcome = lead("wait", { bulletinId });

    expect(await ada("respond", { bulletinId, response: "Hm.", position: "maybe" })).toMatchObject({
      code: "invalid_argument",
      message: expect.stringContaining("align, partial, oppose, abstain"),
    });
    const answer = { bulletin_id: bulletinId, response: "Yes.", position: "align" };
    expect(await ada("respond", answer)).toMatchObject({ responseCount: 1, counted: true });
    expect(await ada("update", { bulletinId, action: "amend", body: "Mine." })).toMatchObject({
      code: "forbidden",
    });
    expect(await lead("update", { bulletinId, action: "amend", body: "A better plan." })).toMatchObject({
      bulletinId,
    });
    expect(await ada("critique", { ...answer, revision: "2" })).toMatchObject({ critiqueCount: 1 });
    expect((await outcome).bulletins).toMatchObject([{ resolution: "consensus", approved: true }]);
    for (const args of [{ bulletinId }, { search: "plan" }, { status: "closed" }])
      expect(await ada("list", args)).toMatchObject({ count: 1 });
  });
});

it("publishes flat schemas and annotations", async () => {
  const t = await testServer();
  const client = await mcpClient(httpTransport(t.url, await t.tokenFor("ada")));
  const { tools } = await client.listTools();
  expect(Object.fromEntries(tools.map(({ name, annotations }) => [name, annotations.readOnlyHint]))).toEqual({
    bulletin_post: false,
    bulletin_respond: false,
    bulletin_critique: false,
    bulletin_list: true,
    bulletin_update: false,
    bulletin_wait: true,
  });
  expect(JSON.stringify(tools)).not.toMatch(/"anyOf"|"oneOf"|"const"|"type":\[/);
  expect(tools[0].outputSchema.properties).toMatchObject({
    duplicate: { type: "boolean" },
    code: { type: "string" },
  });
});

describe("bulletin mcp", () => {
  it("starts as the manual's snippets say", async () => {
    const manual = readFileSync(join(import.meta.dirname, "../../docs/agents.md"), "utf8");
    const snippets = [...manual.matchAll(/```json\n(.*?)```/gs)].map(([, text]) => JSON.parse(text));
    const entries = snippets.flatMap(({ mcpServers, servers }) => (mcpServers ?? servers)?.bulletin ?? []);
    const local = entries.filter(({ command, env }) => command === "bulletin" && !env);
    expect(local).toHaveLength(2);
    for (const { args } of local) {
      const env = { BULLETIN_HOME: mailroom() };
      const client = await mcpClient(
        new StdioClientTransport({ command: process.execPath, args: [builtFile(), ...args], env }),
      );
      expect((await client.callTool({ name: "bulletin_list" })).structuredContent.message).toBe(
        "You owe nothing.",
      );
    }
  });

  it("never runs as an operator or as an agent's shell", async () => {
    for (const env of [{}, { OPENCLAW_SHELL: "exec" }])
      expect(await cli(mailroom(), ["mcp"], { env })).toMatchObject({
        code: 2,
        stderr: expect.stringContaining("--as"),
      });
  });

  it("writes only protocol to its output, and exits when its input closes during a wait", async () => {
    const { child, heard, ended } = spawnCli(mailroom({ misspelt: true }), ["mcp", "--as", "ada"]);
    const send = (id, method, params) =>
      child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
    send(1, "initialize", {
      protocolVersion: "2025-06-18",
      capabilities: {},
      clientInfo: { name: "t", version: "1" },
    });
    send(2, "tools/call", { name: "bulletin_wait", arguments: { timeout: "10m" } });
    send(3, "tools/call", { name: "bulletin_list" });
    await expect.poll(() => heard.stdout, PATIENT).toContain('"id":3');
    child.stdin.end();
    const { code, stdout, stderr } = await ended;
    expect(code).toBe(0);
    expect(
      stdout
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line).id),
    ).toEqual([1, 3]);
    expect(stderr).toContain("misspelt");
  });
});
