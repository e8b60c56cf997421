import { allowOnly, demand, halve, joinText } from "./checks.ts";

const PARAMETERS =
  "contents tools toolConfig safetySettings systemInstruction generationConfig cachedContent";
/** `responseSchema` is a subset of OpenAPI's, with no `additionalProperties` or `$schema`. */
const SCHEMA_KEYS =
  "type format title description nullable enum properties required propertyOrdering items anyOf";
const STATUSES = { 400: "INVALID_ARGUMENT", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED" };

function checkSchema(schema) {
  allowOnly(schema, SCHEMA_KEYS);
  demand(typeof schema.type === "string", "Proto field is not repeating, cannot start list.");
  Object.values(schema.properties ?? {}).forEach(checkSchema);
}

const reply = ({ text, thinking, calls, end, usage }, { model }) => ({
  candidates: [
    {
      index: 0,
      content: {
        role: "model",
        parts: [
          ...(thinking ? [{ text: thinking, thought: true }] : []),
          ...(text ? [{ text }] : []),
          ...calls.map(({ name, args }) => ({ functionCall: { name, args } })),
        ],
      },
      finishReason: { cut: "MAX_TOKENS", refused: "SAFETY", filtered: "SAFETY" }[end] ?? "STOP",
    },
  ],
  usageMetadata: usage && {
    promptTokenCount: usage.input,
    candidatesTokenCount: usage.output,
    totalTokenCount: usage.input + usage.output,
  },
  modelVersion: model,
});

/** Google's Gemini API. */
export const gemini = {
  path: /^\/v1beta\/models\/([^/:]+):(generateContent|streamGenerateContent)$/,
  readKey: (headers) => headers["x-goog-api-key"],

  read(body, _headers, [, model, method]) {
    allowOnly(body, PARAMETERS);
    const { contents, systemInstruction, generationConfig = {}, tools = [] } = body;
    const { responseSchema, responseJsonSchema, responseMimeType } = generationConfig;
    demand(contents?.length > 0, "contents is not specified");
    for (const { role = "user" } of contents)
      demand(["user", "model"].includes(role), "Please use a valid role.");
    const schema = responseSchema ?? responseJsonSchema;
    demand(!schema || responseMimeType === "application/json", "A schema needs the type application/json.");
    if (responseSchema) checkSchema(responseSchema);
    const parts = contents.flatMap((content) => content.parts);
    return {
      model,
      stream: method === "streamGenerateContent",
      schema,
      tools: tools.flatMap((tool) => tool.functionDeclarations?.map(({ name }) => name) ?? Object.keys(tool)),
      prompt: joinText([...(systemInstruction?.parts ?? []), ...parts]),
      results: parts.flatMap(({ functionResponse: result }) =>
        result ? JSON.stringify(result.response) : [],
      ),
    };
  },

  reply,

  stream(turn, request) {
    const [first, rest] = halve(turn.text);
    const opening = { candidates: [{ index: 0, content: { role: "model", parts: [{ text: first }] } }] };
    return [...(first ? [opening] : []), reply({ ...turn, text: rest }, request)];
  },

  badKey: () => ({
    status: 400,
    message: "API key not valid. Please pass a valid API key.",
    details: [{ "@type": "type.googleapis.com/google.rpc.ErrorInfo", reason: "API_KEY_INVALID" }],
  }),
  unknownModel: (model) => ({ status: 404, message: `models/${model} is not found for API version v1beta.` }),
  error: ({ status, message, details }) => ({
    error: { code: status, message, status: STATUSES[status] ?? "INTERNAL", details },
  }),
};
