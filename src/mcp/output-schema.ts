import type { TObject } from "typebox";

interface Schema {
  type?: string;
  description?: string;
  enum?: unknown[];
  anyOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
}

/** What holds of every alternative. `properties` and `items` say nothing about a null, so they can stay. */
function merge(alternatives: Schema[]): Schema {
  const present = alternatives.filter(({ type }) => type !== "null");
  const nullable = present.length < alternatives.length;
  const [first = {}] = present;
  const kinds = [...new Set(present.flatMap((each) => each.enum ?? each.type ?? []))];
  return {
    ...(nullable && { description: [first.description, `${kinds.join(", ")} or null.`].join(" ").trim() }),
    ...(!nullable && present.every(({ type }) => type === first.type) && { type: first.type }),
    ...(present.length === 1 && first.items && { items: first.items }),
    ...(first.properties && {
      properties: Object.assign({}, ...present.map((each) => each.properties)) as Schema["properties"],
      required: first.required?.filter((key) => present.every((each) => each.required?.includes(key))),
    }),
  };
}

/** The same schema without `anyOf` or `const`, which some model providers reject. It accepts no less. */
function flatten({ type, description, anyOf, items, properties, required, enum: words }: Schema): Schema {
  if (anyOf) return { ...merge(anyOf.map(flatten)), ...(description && { description }) };
  const fields =
    properties && Object.entries(properties).map(([name, each]) => [name, flatten(each)] as const);
  return {
    type: words?.every((word) => typeof word === "string") ? "string" : type,
    description,
    enum: words,
    items: items && flatten(items),
    properties: fields && Object.fromEntries(fields),
    required,
  };
}

/** Clients check refusals against it too, so only what both kinds of result hold is required. */
export const outputSchemaOf = (added: TObject): { type: "object"; [keyword: string]: unknown } => ({
  type: "object",
  properties: {
    status: { type: "string", enum: ["ok", "error"] },
    message: { type: "string", description: "What happened, and what to do next." },
    code: { type: "string", description: "On an error, its stable name." },
    ...flatten(added as Schema).properties,
  },
  required: ["status", "message"],
});
