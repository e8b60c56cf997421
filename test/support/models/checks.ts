/** A request that the real service would turn down. */
export class Refused extends Error {
  constructor(status, message, code = null) {
    super(message);
    Object.assign(this, { status, code });
  }
}

export function demand(condition, message) {
  if (!condition) throw new Refused(400, message);
}

/** `known` is a text of names with spaces between them. */
export function allowOnly(object, known) {
  const unknown = Object.keys(object).filter((key) => !known.split(/\s+/).includes(key));
  demand(unknown.length === 0, `Unknown parameter: '${unknown[0]}'.`);
}

/** What OpenAI's strict mode asks of a schema. Anthropic's asks the same, but lets a key be optional. */
export function checkStrictSchema(schema, { allRequired = true } = {}) {
  demand(schema?.type === "object", "Invalid schema: the root must be an object.");
  demand(schema.additionalProperties === false, "Invalid schema: 'additionalProperties' must be false.");
  const optional = Object.keys(schema.properties).filter((key) => !schema.required?.includes(key));
  demand(!allRequired || optional.length === 0, `Invalid schema: 'required' is missing '${optional[0]}'.`);
}

/** Content is a text, or a list of parts. */
export const joinText = (content) =>
  typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("\n");

export const readBearer = ({ authorization }) => /^Bearer (.+)/.exec(authorization ?? "")?.[1];

/** A stream never brings a text whole. */
export const halve = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];
