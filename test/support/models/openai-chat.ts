import { allowOnly, checkStrictSchema, demand, halve, joinText, readBearer } from "./checks.ts";

const PARAMETERS = `model messages audio frequency_penalty logit_bias logprobs max_completion_tokens max_tokens metadata
  modalities n parallel_tool_calls prediction presence_penalty prompt_cache_key reasoning_effort response_format
  safety_identifier seed service_tier stop store stream stream_options temperature tool_choice tools top_logprobs
  top_p user verbosity web_search_options`;
const ROLES = ["system", "developer", "user", "assistant", "tool"];

function describeEnd({ calls, end }) {
  if (end === "cut") return "length";
  // OpenRouter's word for a provider that failed in mid-reply.
  if (end === "broken") return "error";
  return end === "filtered" ? "content_filter" : calls.length > 0 ? "tool_calls" : "stop";
}

function makeMessage({ text, thinking, calls, end }) {
  const toolCalls = calls.map(({ id, name, args }, index) => ({
    index,
    id,
    type: "function",
    function: { name, arguments: JSON.stringify(args) },
  }));
  return {
    role: "assistant",
    ...(end === "refused" ? { content: null, refusal: text } : { content: text || null, refusal: null }),
    ...(thinking && { reasoning: thinking }),
    ...(calls.length > 0 && { tool_calls: toolCalls }),
  };
}

const makeUsage = ({ input, output, cost, cached }) => ({
  prompt_tokens_details: cached && { cached_tokens: cached },
  prompt_tokens: input,
  completion_tokens: output,
  total_tokens: input + output,
  cost,
});

/** OpenAI's Chat Completions, which OpenRouter and compatible servers also speak. */
export const openaiChat = {
  path: /^(?:\/api)?\/v1\/chat\/completions$/,
  readKey: readBearer,

  read(body) {
    // Only OpenRouter, whose models are named MAKER/MODEL, has plugins.
    allowOnly(body, `${PARAMETERS}${body.model?.includes("/") ? " plugins" : ""}`);
    const { model, messages, response_format: format, stream, tools = [] } = body;
    demand(messages?.length > 0, "Missing required parameter: 'messages'.");
    for (const { role } of messages) demand(ROLES.includes(role), `Invalid value: '${role}'.`);
    demand(stream || !body.stream_options, "'stream_options' is only allowed when 'stream' is enabled.");
    const { name, strict, schema } = format?.json_schema ?? {};
    if (format?.type === "json_schema")
      demand(/^[\w-]{1,64}$/.test(name ?? ""), "Invalid 'json_schema.name'.");
    if (strict) checkStrictSchema(schema);
    return {
      model,
      stream,
      schema,
      tools: tools.map((tool) => tool.function.name),
      prompt: messages.map(({ content }) => joinText(content)).join("\n"),
      results: messages.filter(({ role }) => role === "tool").map(({ content }) => joinText(content)),
    };
  },

  reply: (turn, { model }) => ({
    id: "chatcmpl-1",
    object: "chat.completion",
    created: 1,
    model,
    choices: [{ index: 0, message: makeMessage(turn), finish_reason: describeEnd(turn) }],
    ...(turn.usage && { usage: makeUsage(turn.usage) }),
  }),

  stream(turn, { model, body }) {
    const chunk = (choices, usage) => ({
      id: "chatcmpl-1",
      object: "chat.completion.chunk",
      created: 1,
      model,
      choices,
      usage,
    });
    const { content, ...rest } = makeMessage(turn);
    const deltas = [rest, ...(content ? halve(content).map((piece) => ({ content: piece })) : [])];
    return [
      ...deltas.map((delta) => chunk([{ index: 0, delta, finish_reason: null }])),
      chunk([{ index: 0, delta: {}, finish_reason: describeEnd(turn) }]),
      ...(turn.usage && body.stream_options?.include_usage ? [chunk([], makeUsage(turn.usage))] : []),
      "[DONE]",
    ];
  },

  badKey: (key) => ({ status: 401, message: `Incorrect API key provided: ${key}.`, code: "invalid_api_key" }),
  unknownModel: (model) => ({
    status: 404,
    message: `The model \`${model}\` does not exist or you do not have access to it.`,
    code: "model_not_found",
  }),
  error: ({ message, code = null }) => ({
    error: { message, type: "invalid_request_error", param: null, code },
  }),
};
