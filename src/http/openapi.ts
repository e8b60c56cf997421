import { schemaOf } from "../board/arguments/arguments.ts";
import type { Operation } from "../board/operation.ts";
import { operations } from "../board/operations/index.ts";
import { VERSION } from "../common/version.ts";
import { CAUSE_HEADER } from "./grant.ts";

const TEXT = { type: "string" };

const json = (description: string, schema: object) => ({
  description,
  content: { "application/json": { schema } },
});

const resultOf = (
  status: string,
  { properties = {}, required = [] }: { properties?: object; required?: string[] },
) => ({
  type: "object",
  properties: { status: { type: "string", enum: [status] }, message: TEXT, ...properties },
  required: ["status", "message", ...required],
});

const responses = (ok: object) => ({ 200: ok, default: { $ref: "#/components/responses/Failure" } });

async function pathOf(name: string, operation: Operation): Promise<object> {
  const schema = schemaOf(operation.fields, true);
  const shared = {
    description: operation.description + (operation.access === "operator" ? " For operators only." : ""),
    responses: responses(json("Done.", resultOf("ok", await operation.resultSchema()))),
  };
  const cause = {
    name: CAUSE_HEADER,
    in: "header",
    description: "The id of the bulletin that woke you, percent-encoded.",
    schema: TEXT,
  };
  const post = {
    operationId: name,
    ...shared,
    ...(operation.access === "post" && { parameters: [cause] }),
    requestBody: { ...json("The arguments.", schema), required: schema.required.length > 0 },
  };
  if (!operation.readOnly) return { post };
  const parameters = Object.entries(schema.properties).map(([key, field]) => ({
    name: key,
    in: "query",
    required: schema.required.includes(key),
    schema: field,
  }));
  return { post, get: { operationId: `${name}ByQuery`, ...shared, parameters } };
}

const OTHER_PATHS = {
  "/api/v1/events": {
    get: {
      operationId: "events",
      description: "Server-sent events: `ready`, then a `change` for each change that the caller may see.",
      parameters: [
        { name: "Last-Event-ID", in: "header", schema: { type: "integer" } },
        { name: "after", in: "query", schema: { type: "integer" } },
      ],
      responses: responses({
        description: "The stream.",
        content: { "text/event-stream": { schema: TEXT } },
      }),
    },
  },
  "/api/v1/whoami": {
    get: {
      operationId: "whoami",
      description: "Whose token this is.",
      responses: responses(
        json(
          "Done.",
          resultOf("ok", {
            properties: { kind: { type: "string", enum: ["agent", "operator"] }, id: TEXT },
            required: ["kind", "id"],
          }),
        ),
      ),
    },
  },
  "/api/v1/sign-out": {
    post: {
      operationId: "signOut",
      description: "Revoke this token.",
      responses: responses(json("Done.", resultOf("ok", {}))),
    },
  },
  "/healthz": {
    get: {
      operationId: "health",
      description: "Whether the database answers.",
      security: [],
      responses: responses(json("It does.", resultOf("ok", {}))),
    },
  },
};

export async function openApiDocument(): Promise<object> {
  const paths = await Promise.all(
    Object.entries<Operation>(operations).map(async ([name, operation]) => [
      `/api/v1/${name}`,
      await pathOf(name, operation),
    ]),
  );
  const failure = resultOf("error", { properties: { code: TEXT }, required: ["code"] });
  return {
    openapi: "3.1.0",
    info: { title: "bulletin-tools", version: VERSION, license: { name: "MIT", identifier: "MIT" } },
    servers: [{ url: "/" }],
    security: [{ token: [] }],
    paths: { ...Object.fromEntries(paths), ...OTHER_PATHS },
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      responses: { Failure: json("Refused or failed. Branch on `code`.", failure) },
    },
  };
}
