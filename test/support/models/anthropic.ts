import { allowOnly, checkStrictSchema, demand, halve, joinText, readBearer } from "./checks.ts";

const PARAMETERS = `model messages max_tokens cache_control container metadata output_config service_tier
  stop_sequences stream system temperature thinking tool_choice tools top_k top_p`;
const ERROR_TYPES = {
  400: "invalid_request_error",
  401: "authentication_error",
  404: "not_found_error",
  429: "rate_limit_error",
};

function reply({ text, thinking, calls, end, usage }, { model, body }) {
  // A model that is made to call a tool gives its answer as that tool's input.
  const isForced =
    ["any", "tool"].includes(body.tool_choice?.type) && calls.length === 0 && text.startsWith("{");
  const uses = isForced ? [{ id: "toolu_1", name: body.tools[0].name, args: JSON.parse(text) }] : calls;
  const stop = { cut: "max_tokens", refused: "refusal", filtered: "refusal" }[end];
  return {
    id: `msg_${body.messages.length}`,
    type: "message",
    role: "assistant",
    model,
    content: [
      ...(thinking ? [{ type: "thinking", thinking, signature: "c2ln" }] : []),
      ...(text && !isForced ? [{ type: "text", text }] : []),
      ...uses.map(({ id, name, args }) => ({ type: "tool_use", id, name, input: args })),
    ],
    stop_reason: stop ?? (uses.length > 0 ? "tool_use" : "end_turn"),
    stop_sequence: null,
    usage: { input_tokens: usage?.input ?? 0, output_tokens: usage?.output ?? 0 },
  };
}

function streamBlock(block, index) {
  const [empty, deltas] = {
    text: () => [{ text: "" }, halve(block.text).map((text) => ({ type: "text_delta", text }))],
    thinking: () => [{ thinking: "" }, [{ type: "thinking_delta", thinking: block.thinking }]],
    tool_use: () => [
      { input: {} },
      halve(JSON.stringify(block.input)).map((json) => ({ type: "input_json_delta", partial_json: json })),
    ],
  }[block.type]();
  return [
    { type: "content_block_start", index, content_block: { ...block, ...empty } },
    ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
    { type: "content_block_stop", index },
  ];
}

/** Anthropic's Messages API. */
export const anthropic = {
  path: /^\/v1\/messages$/,
  readKey: (headers) => headers["x-api-key"] ?? readBearer(headers),

  read(body, headers) {
    const { model, messages, system, stream, tools = [] } = body;
    const isBeta = "anthropic-beta" in headers;
    demand(headers["anthropic-version"] === "2023-06-01", "anthropic-version: header is required");
    // Each beta adds parameters and roles of its own.
    if (!isBeta) allowOnly(body, PARAMETERS);
    demand(Number.isInteger(body.max_tokens) && body.max_tokens > 0, "max_tokens: Field required");
    demand(messages?.length > 0, "messages: at least one message is required");
    for (const { role } of isBeta ? [] : messages)
      demand(["user", "assistant"].includes(role), `messages: Unexpected role "${role}".`);
    for (const tool of tools)
      demand(tool.type || tool.input_schema?.type === "object", "input_schema: Field required");
    const format = body.output_config?.format;
    if (format) checkStrictSchema(format.schema, { allRequired: false });
    const blocks = messages.flatMap(({ content }) => (Array.isArray(content) ? content : []));
    return {
      model,
      stream,
      schema:
        format?.schema ??
        (["any", "tool"].includes(body.tool_choice?.type) ? tools[0].input_schema : undefined),
      tools: tools.map(({ name }) => name),
      prompt: [system, ...messages.map(({ content }) => content)].map(joinText).join("\n"),
      results: blocks.filter(({ type }) => type === "tool_result").map(({ content }) => joinText(content)),
    };
  },

  reply,

  stream(turn, request) {
    const { content, stop_reason: stop, usage, ...message } = reply(turn, request);
    return [
      {
        type: "message_start",
        message: { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
      },
      ...content.flatMap(streamBlock),
      {
        type: "message_delta",
        delta: { stop_reason: stop, stop_sequence: null },
        usage: { output_tokens: usage.output_tokens },
      },
      { type: "message_stop" },
    ];
  },

  badKey: () => ({ status: 401, message: "invalid x-api-key" }),
  unknownModel: (model) => ({ status: 404, message: `model: ${model}` }),
  error: ({ status, message }) => ({
    type: "error",
    error: { type: ERROR_TYPES[status] ?? "api_error", message },
  }),
};
