import { operations } from "../src/board/operations/index.ts";
import { FullBulletinSchema } from "../src/board/operations/results.ts";
import { AnswerSchema, ConditionSchema, SummarySchema } from "../src/account/views/schemas.ts";

const NAMED = { Summary: SummarySchema, Answer: AnswerSchema, Condition: ConditionSchema };
const METHODS = ["post", "respond", "critique", "list", "update", "rule", "wait"];

const comment = (text) => (text ? `/** ${text.replaceAll("*/", "*\\/")} */\n` : "");
const indent = (text) => text.replace(/^(?=.)/gm, "  ");
const without = (properties, names) => Object.entries(properties).filter(([name]) => !names.includes(name));

function writeObject(properties, required = []) {
  const members = properties.map(
    ([name, schema]) =>
      `${comment(schema.description)}${name}${required.includes(name) ? "" : "?"}: ${writeType(schema)};\n`,
  );
  return `{\n${indent(members.join(""))}}`;
}

function writeType(schema) {
  const { anyOf, enum: words, items, properties, required, type } = schema;
  if (anyOf) return anyOf.map(writeType).join(" | ");
  if (words) return words.map((word) => JSON.stringify(word)).join(" | ");
  if (items) return `Array<${writeType(items)}>`;
  if (properties) {
    const isSame = (name) => JSON.stringify(NAMED[name].properties) === JSON.stringify(properties);
    return Object.keys(NAMED).find(isSame) ?? writeObject(Object.entries(properties), required);
  }
  return { integer: "number", duration: "number | string", object: "Record<string, unknown>" }[type] ?? type;
}

const writeResult = ({ properties, required }, omitted = []) =>
  writeObject(without(properties, omitted), required);

async function writeOperation(name) {
  const { fields, resultSchema } = operations[name];
  const title = name[0].toUpperCase() + name.slice(1);
  const properties = Object.entries(fields).map(([key, { input, schema }]) => [
    key,
    input === "duration" ? { ...schema, type: input } : schema,
  ]);
  const required = Object.keys(fields).filter((key) => fields[key].required);
  // What `bulletins` holds depends on the arguments, so each overload says it.
  return `interface ${title}Arguments ${writeObject(properties, required)}

interface ${title}Result ${writeResult(await resultSchema(), ["bulletins"])}`;
}

const describe = (name) => comment(operations[name].description).trim();

/** The package's declarations, but for `BoardOptions`. They import nothing. */
export const types = `
/** A refusal is a result, never a throw. Branch on \`status\`, then on \`code\`. */
export type Result<Data = object> =
  | ({ status: "ok"; message: string } & Data)
  | { status: "error"; code: string; message: string };

export interface Summary ${writeResult(SummarySchema)}

export interface Answer ${writeResult(AnswerSchema)}

interface Condition ${writeResult(ConditionSchema)}

export interface Bulletin extends Summary ${writeResult(FullBulletinSchema, Object.keys(SummarySchema.properties))}

${(await Promise.all(METHODS.map(writeOperation))).join("\n\n")}

export interface Board {
  ${describe("post")}
  post(args: PostArguments): Promise<Result<PostResult>>;
  ${describe("respond")}
  respond(args: RespondArguments): Promise<Result<RespondResult>>;
  ${describe("critique")}
  critique(args: CritiqueArguments): Promise<Result<CritiqueResult>>;
  list(args: { bulletinId: string }): Promise<Result<ListResult & { bulletins: [Bulletin] }>>;
  list(args?: Omit<ListArguments, "bulletinId">): Promise<Result<ListResult & { bulletins: Summary[] }>>;
  ${describe("update")}
  update(args: UpdateArguments): Promise<Result<UpdateResult>>;
  ${describe("rule")}
  rule(args: RuleArguments): Promise<Result<RuleResult>>;
  /** Until the bulletin no longer waits on its subscribers. An id that someone chose must be given whole. */
  wait(args: WaitArguments & { bulletinId: string }): Promise<Result<WaitResult & { bulletins: [Bulletin] }>>;
  /** Until there is something for you. */
  wait(args?: Pick<WaitArguments, "timeout">): Promise<Result<WaitResult & { bulletins: Summary[] }>>;
  /** Any operation of the HTTP API, by name. */
  call(operation: string, args?: object): Promise<Result<Record<string, unknown>>>;
  /** The same open board, acting as an agent. */
  as(agentId: string): Board;
  /** Ends waits and deliveries, and closes the database, for every \`as\` too. */
  close(): Promise<void>;
}

/** Nothing is read or created until the first call. It throws only if \`as\` is not an agent id. */
export declare function openBoard(options?: BoardOptions): Board;

// Without this, a declaration file exports every name in it.
export {};
`;
