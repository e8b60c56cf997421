import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { anthropic } from "./anthropic.ts";
import { demand, Refused } from "./checks.ts";
import { gemini } from "./gemini.ts";
import { ollama } from "./ollama.ts";
import { openaiChat } from "./openai-chat.ts";
import { openaiResponses } from "./openai-responses.ts";

const DIALECTS = { chat: openaiChat, responses: openaiResponses, anthropic, gemini, ollama };

export const KEY = "dummy-key-of-the-loopback-model";

function sendEvents(response, events) {
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of events) {
    const data = typeof event === "string" ? event : JSON.stringify(event);
    response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${data}\n\n`);
  }
  response.end();
}

const sendJson = (response, status, value, headers = {}) =>
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(value));

/**
 * A loopback model that speaks five APIs, streamed or not, and turns down what their references forbid.
 *
 * `script` gets each valid request as `{dialect, model, schema, tools, prompt, results, body, headers}`, where
 * `tools` are the names offered and `results` is what the tools called so far have returned. It gives one of:
 * - a turn, `{text, thinking, calls: [{name, args}], end: "cut" | "refused" | "filtered" | "broken", usage}`;
 * - an error in the API's own shape, `{status, message, code, details, headers}`;
 * - any other reply, `{status, json}`.
 *
 * A null `key` takes any, or none. `models` lists the only names that it knows.
 */
export async function startModelServer(script, { key = KEY, models = undefined } = {}) {
  const requests = [];
  /** Why requests were turned down as malformed. */
  const complaints = [];
  let callCount = 0;

  async function answer(name, match, incoming) {
    const dialect = DIALECTS[name];
    const { headers } = incoming;
    const request = {
      dialect: name,
      headers,
      body: JSON.parse(await text(incoming)),
      key: dialect.readKey(headers),
    };
    requests.push(request);
    if (key !== null && request.key !== key) return { turn: dialect.badKey(request.key) };
    demand(headers["content-type"]?.startsWith("application/json"), "The body must be JSON.");
    Object.assign(request, dialect.read(request.body, headers, match));
    demand(request.model, "A model is required.");
    if (models && !models.includes(request.model)) return { turn: dialect.unknownModel(request.model) };
    return { request, turn: await script(request) };
  }

  const server = createServer(async (incoming, response) => {
    const [path] = incoming.url.split("?");
    const [name, dialect] = Object.entries(DIALECTS).find(([, each]) => each.path.test(path)) ?? [];
    if (!dialect || incoming.method !== "POST")
      return sendJson(response, 404, { error: { message: `Invalid URL (${incoming.method} ${path})` } });
    const { request, turn } = await answer(name, dialect.path.exec(path), incoming).catch((error) => {
      complaints.push(error.message);
      return { turn: { status: error instanceof Refused ? error.status : 500, message: error.message } };
    });
    if (turn.status) return sendJson(response, turn.status, turn.json ?? dialect.error(turn), turn.headers);
    const calls = (turn.calls ?? []).map((call) => ({ id: `call_${++callCount}`, ...call }));
    const usage = { input: Math.max(1000, Math.ceil(request.prompt.length / 4)), output: 100 };
    const whole = { text: "", usage, ...turn, calls };
    request.usage = whole.usage;
    if (request.stream) sendEvents(response, dialect.stream(whole, request));
    else sendJson(response, 200, dialect.reply(whole, request));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    complaints,
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
}
