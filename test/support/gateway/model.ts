import { once } from "node:events";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";

export type ModelRequest = {
  /** Each agent has a model id of its own, which is its name. */
  agent: string;
  bytes: number;
  tools: string[];
  system: string;
  /** What the model has been told since it last spoke, tool results aside. */
  prompt: string;
  /** The result of the model's last tool call, when that is what this request brings. */
  toolResult: string | undefined;
  /** Every message of the request, history included. */
  transcript: string;
};
export type Reply = string | { tool: string; args: object } | { httpStatus: number };
export type Script = (request: ModelRequest) => Reply | Promise<Reply>;
export type Model = Awaited<ReturnType<typeof startModel>>;

export const USAGE = { prompt_tokens: 120, completion_tokens: 30, total_tokens: 150 };

const textOf = ({ content }) =>
  Array.isArray(content) ? content.map((part) => part.text ?? "").join("\n") : (content ?? "");

function describe(raw: string): ModelRequest {
  const { model, messages, tools = [] } = JSON.parse(raw);
  const unanswered = messages.slice(messages.findLastIndex((m) => m.role === "assistant") + 1);
  const said = (list, ...roles) =>
    list
      .filter((message) => roles.includes(message.role))
      .map(textOf)
      .join("\n");
  return {
    agent: model,
    bytes: Buffer.byteLength(raw),
    tools: tools.map((tool) => tool.function.name),
    system: said(messages, "system", "developer"),
    prompt: said(unanswered, "user"),
    toolResult: said(unanswered, "tool") || undefined,
    transcript: messages.map(textOf).join("\n"),
  };
}

function chunksOf(reply: Exclude<Reply, { httpStatus: number }>, id: string) {
  const [delta, reason] =
    typeof reply === "string"
      ? [{ content: reply }, "stop"]
      : [
          {
            tool_calls: [
              {
                index: 0,
                id: `call_${id}`,
                type: "function",
                function: { name: reply.tool, arguments: JSON.stringify(reply.args) },
              },
            ],
          },
          "tool_calls",
        ];
  return [
    { choices: [{ index: 0, delta: { role: "assistant", ...delta }, finish_reason: null }] },
    { choices: [{ index: 0, delta: {}, finish_reason: reason }] },
    { choices: [], usage: USAGE },
  ];
}

/** A streaming OpenAI-compatible model on loopback. Assign `script`; read `requests`. */
export async function startModel(script: Script = () => "NO_REPLY") {
  let count = 0;
  const server = createServer(async (incoming, response) => {
    if (incoming.method !== "POST" || incoming.url !== "/v1/chat/completions") {
      return void response.writeHead(404).end();
    }
    const request = describe(await readText(incoming));
    model.requests.push(request);
    const id = String((count += 1));
    const reply = await model.script(request);
    if (typeof reply === "object" && "httpStatus" in reply) {
      response.writeHead(reply.httpStatus, { "content-type": "application/json" });
      return void response.end(JSON.stringify({ error: { message: "Scripted failure." } }));
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const chunk of chunksOf(reply, id)) {
      const event = { id, object: "chat.completion.chunk", model: request.agent, ...chunk };
      response.write(`data: ${JSON.stringify(event)}\n\n`);
    }
    response.end("data: [DONE]\n\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const model = {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    script,
    requests: [] as ModelRequest[],
    async close() {
      server.closeAllConnections();
      await once(server.close(), "close");
    },
  };
  return model;
}
