import { Webhook } from "standardwebhooks";
import { expect, it, onTestFinished } from "vitest";
import { createBoard } from "../board/open/create-board.ts";
import { startServer } from "../http/server.ts";
import { bearer, httpTransport, mcpClient, printing, receiver, SECRET } from "../../test/support/access.ts";
import { useGateway } from "../../test/support/gateway/use-gateway.ts";

let gateway;
useGateway((started) => ({ gateway } = started));

const aligning = (who) => ({ position: "align", response: `The ${who} agrees.` });

it("reaches consensus among an OpenClaw agent, an MCP client, a command and a webhook", async () => {
  // The webhook acknowledges, and answers afterwards through the API.
  const hook = await receiver(async ({ body, headers }, response) => {
    const { round, bulletinId } = new Webhook(SECRET).verify(body, headers).data;
    response.writeHead(202).end();
    await fetch(`${server.url}/api/v1/${round === "critique" ? "critique" : "respond"}`, {
      method: "POST",
      headers: bearer(tokens.hook),
      body: JSON.stringify({ bulletinId, ...aligning("webhook") }),
    });
  });
  const agents = {
    editor: {},
    script: printing(aligning("command")),
    hook: { webhook: hook.url, secret: SECRET },
  };
  await gateway.writeSettings({ agents });

  // This server delivers nothing, so every wake below is the gateway's work.
  const board = createBoard({ home: gateway.mailroom, stateDir: gateway.stateDir, env: {} });
  const server = await startServer({ board, port: 0 });
  onTestFinished(() => server.close().then(() => board.close()));
  const tokens = {};
  for (const agent of ["editor", "hook"])
    tokens[agent] = (await gateway.bulletin("token", "create", "--agent", agent)).stdout.trim();
  const client = await mcpClient(httpTransport(server.url, tokens.editor));
  const editor = async (name, args = {}) =>
    (await client.callTool({ name: `bulletin_${name}`, arguments: args })).structuredContent;

  const subscribers = ["db", "editor", "script", "hook"];
  const question = { topic: "Ship it?", body: "The plan.", subscribers, protocol: "consensus" };
  const { bulletinId, unreachable } = await gateway.invoke("lead", "bulletin_post", question);
  expect(unreachable).toEqual(["editor"]);
  for (const [round, tool] of [
    ["discussion", "respond"],
    ["critique", "critique"],
  ]) {
    await expect
      .poll(async () => (await editor("wait")).bulletins)
      .toMatchObject([{ id: bulletinId, round }]);
    expect(await editor(tool, { bulletinId, ...aligning("editor") })).toMatchObject({ counted: true });
  }

  await expect.poll(async () => (await editor("wait", { bulletinId })).timedOut).toBe(false);
  const [bulletin] = (await gateway.invoke("lead", "bulletin_list", { bulletinId })).bulletins;
  expect(bulletin).toMatchObject({ resolution: "consensus", approved: true });
  for (const answers of [bulletin.responses, bulletin.critiques])
    expect(answers.map(({ agentId }) => agentId).toSorted()).toEqual(subscribers.toSorted());
  expect(hook.requests).toHaveLength(2);
});
