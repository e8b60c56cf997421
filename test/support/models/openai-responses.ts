import { allowOnly, checkStrictSchema, demand, halve, joinText } from "./checks.ts";
import { openaiChat } from "./openai-chat.ts";

const PARAMETERS = `model input background client_metadata conversation include instructions max_output_tokens
  max_tool_calls metadata parallel_tool_calls previous_response_id prompt prompt_cache_key reasoning
  safety_identifier service_tier store stream stream_options temperature text tool_choice tools top_logprobs top_p
  truncation user`;

function makeOutput({ text, calls, end }) {
  const part =
    end === "refused" ? { type: "refusal", refusal: text } : { type: "output_text", text, annotations: [] };
  return [
    ...(text
      ? [{ type: "message", id: "msg_1", role: "assistant", status: "completed", content: [part] }]
      : []),
    ...calls.map(({ id, name, namespace, args, script }) => ({
      ...(script
        ? { type: "custom_tool_call", input: script }
        : { type: "function_call", arguments: JSON.stringify(args) }),
      id: `fc_${id}`,
      call_id: id,
      name,
      namespace,
      status: "completed",
    })),
  ];
}

function reply(turn, { model }) {
  const reason = { cut: "max_output_tokens", filtered: "content_filter" }[turn.end];
  const { input, output } = turn.usage ?? {};
  return {
    id: "resp_1",
    object: "response",
    created_at: 1,
    model,
    status: reason ? "incomplete" : "completed",
    incomplete_details: reason ? { reason } : null,
    output: makeOutput(turn),
    usage: turn.usage && { input_tokens: input, output_tokens: output, total_tokens: input + output },
  };
}

export const openaiResponses = {
  ...openaiChat,
  path: /^\/v1\/responses$/,

  read(body) {
    allowOnly(body, PARAMETERS);
    const { model, input, instructions = "", stream, text, tools = [] } = body;
    demand(input?.length > 0, "Missing required parameter: 'input'.");
    if (text?.format?.strict) checkStrictSchema(text.format.schema);
    const items = typeof input === "string" ? [{ content: input }] : input;
    return {
      model,
      stream,
      schema: text?.format?.schema,
      tools: tools.map(({ name, type }) => name ?? type),
      prompt: [instructions, ...items.map(({ content }) => joinText(content))].join("\n"),
      results: items
        .filter(({ type }) => type?.endsWith("call_output"))
        .map(({ output }) => joinText(output)),
    };
  },

  reply,

  stream(turn, request) {
    const response = reply(turn, request);
    return [
      { type: "response.created", response: { ...response, status: "in_progress", output: [], usage: null } },
      ...response.output.flatMap((item, index) => {
        const place = { output_index: index, item_id: item.id, content_index: 0 };
        const isMessage = item.type === "message";
        return [
          { type: "response.output_item.added", ...place, item: isMessage ? { ...item, content: [] } : item },
          ...(isMessage ? halve(turn.text) : []).map((delta) => ({
            type: "response.output_text.delta",
            ...place,
            delta,
          })),
          { type: "response.output_item.done", ...place, item },
        ];
      }),
      { type: `response.${response.status}`, response },
    ];
  },
};
