import { allowOnly, demand, readBearer } from "./checks.ts";

/** Ollama's own API. The real server is tried in `servers.models.test.ts`. */
export const ollama = {
  path: /^\/api\/chat$/,
  readKey: readBearer,

  read(body) {
    allowOnly(body, "model messages stream format keep_alive tools options think truncate shift");
    const { model, messages, stream, format } = body;
    demand(stream === false, "This stand-in does not stream, as Ollama does unless it is told not to.");
    for (const { content } of messages) demand(typeof content === "string", "content must be a string");
    const prompt = messages.map(({ content }) => content).join("\n");
    return { model, schema: format, tools: [], prompt, results: [] };
  },

  reply: ({ text, thinking, end, usage }, { model }) => ({
    model,
    message: { role: "assistant", content: text, thinking },
    done: !end || end === "cut",
    done_reason: end ? { cut: "length" }[end] : "stop",
    prompt_eval_count: usage?.input,
    eval_count: usage?.output,
  }),

  badKey: () => ({ status: 401, message: "unauthorized" }),
  unknownModel: (model) => ({ status: 404, message: `model '${model}' not found` }),
  error: ({ message }) => ({ error: message }),
};
