import { DURATION_RULE, parseDuration } from "../../config/duration.ts";
import { COMMA, foldName } from "../../config/groups.ts";
import { BulletinError } from "../../common/errors.ts";

/** Flat on purpose: some model providers reject `anyOf`, `const` and lists of types. */
export interface FieldSchema {
  type: "string" | "integer" | "boolean" | "array";
  description: string;
  enum?: string[];
  items?:
    | { type: "string" }
    | { type: "object"; properties: Record<string, FieldSchema>; required?: string[] };
}

/** How people meet an argument: on the command line, in chat and in the dashboard's forms. */
export interface Display {
  /** What is typed. A `document` may come from a file. `names` have commas between; `items` and `files` are given one by one. */
  input: "switch" | "word" | "duration" | "line" | "text" | "document" | "names" | "items" | "files" | "none";
  /** Default: the argument's name, with dashes. */
  flag?: string;
  /** The value follows the command's name, with no flag. */
  positional?: true;
  /** Stands for the value in a usage line. */
  placeholder?: string;
  /** Replaces a description that only suits a model. */
  help?: string;
  /** A form asks for the arguments that have a label. */
  label?: string;
  hint?: string;
}

/** One argument: how it is published, and how it is read from whatever a model or a person sent. */
export interface Field<Value, Required extends boolean = boolean> extends Display {
  schema: FieldSchema;
  required: Required;
  /** Accepted, but left out of the tools' schemas, where every byte is paid for on each turn. */
  unlisted?: true;
  /** Gives a value that fits `schema`, or throws. */
  read(value: unknown, name: string): Value;
}

export const required = <Value>(field: Field<Value, false>): Field<Value, true> => ({
  ...field,
  required: true,
});
export const unlisted = <Value>(field: Field<Value, false>): Field<Value, false> => ({
  ...field,
  unlisted: true,
});

export const shown = <Each extends Field<unknown>>(field: Each, display: Partial<Display>): Each => ({
  ...field,
  ...display,
});
/** An argument that only programs send, which gets no flag. */
export const forPrograms = <Each extends Field<unknown>>(field: Each): Each =>
  shown(field, { input: "none" });

const field = <Value>(
  input: Display["input"],
  schema: FieldSchema,
  read: Field<Value>["read"],
): Field<Value, false> => ({
  input,
  schema,
  required: false,
  read,
});

export function invalid(name: string, expected: string, value: unknown): BulletinError {
  const given = (typeof value === "string" ? JSON.stringify(value.slice(0, 60)) : null) ?? describe(value);
  return new BulletinError(
    "invalid_argument",
    `${name} must be ${expected}, not ${given}. Correct it and try again.`,
  );
}

function describe(value: unknown): string {
  if (Array.isArray(value)) return "a list";
  return typeof value === "object" && value !== null ? "an object" : String(value);
}

export const tooLarge = (name: string, limit: number, unit: string): BulletinError =>
  new BulletinError(
    "limit_exceeded",
    `${name} is over its limit of ${limit.toLocaleString("en-US")}${unit}. Nothing was changed; send less.`,
  );

export function isUnset(value: unknown): boolean {
  if (value === undefined || value === null) return true;
  if (typeof value === "string") return value.trim() === "";
  return typeof value === "object" && Object.keys(value).length === 0;
}

export function missingArgument(name: string, { schema }: Field<unknown>): BulletinError {
  const choices = schema.enum ? ` Give one of: ${schema.enum.join(", ")}.` : "";
  return new BulletinError("missing_argument", `${name} is required. ${schema.description}${choices}`);
}

/** Reads one argument, and gives undefined if it is unset. A refusal calls it `name`. */
export function readField(declared: Field<unknown>, sent: unknown, name: string): unknown {
  const value = isUnset(sent) ? undefined : declared.read(sent, name);
  if (!isUnset(value)) return value;
  if (declared.required) throw missingArgument(name, declared);
  return undefined;
}

function readText(value: unknown, name: string, limit: number): string {
  if (!["string", "number", "bigint"].includes(typeof value)) throw invalid(name, "text", value);
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    throw new BulletinError(
      "invalid_argument",
      `${name} was sent as a number too long to keep its last digits. Send it as text, in quotes.`,
    );
  }
  const given = String(value);
  // A character is one or two UTF-16 units, so only the lengths between need counting.
  if (given.length > limit && (given.length > 2 * limit || [...given].length > limit)) {
    throw tooLarge(name, limit, " characters");
  }
  if (given.includes("\0")) {
    throw new BulletinError(
      "invalid_argument",
      `${name} holds a NUL character, which cannot be stored. Remove it; a file must be saved as UTF-8.`,
    );
  }
  return given.toWellFormed();
}

const readLine = (value: unknown, name: string, limit: number): string =>
  readText(typeof value === "string" ? value.trim() : value, name, limit);

/** Prose, kept exactly. */
export const text = (description: string, limit: number): Field<string, false> =>
  field("text", { type: "string", description }, (value, name) => readText(value, name, limit));

/** A name or a title, without the space around it. */
export const line = (description: string, limit = 300): Field<string, false> =>
  field("word", { type: "string", description }, (value, name) => readLine(value, name, limit));

export const oneOf = <const Word extends string>(
  description: string,
  words: readonly Word[],
): Field<Word, false> =>
  field("word", { type: "string", enum: [...words], description }, (value, name) => {
    const word = typeof value === "string" ? words.find((each) => each === foldName(value)) : undefined;
    if (word === undefined) throw invalid(name, `one of ${words.join(", ")}`, value);
    return word;
  });

export const flag = (description: string): Field<boolean, false> =>
  field("switch", { type: "boolean", description }, (value, name) => {
    const word = typeof value === "object" ? "" : String(value).trim().toLowerCase();
    if (["true", "yes", "1"].includes(word)) return true;
    if (["false", "no", "0"].includes(word)) return false;
    throw invalid(name, "true or false", value);
  });

export const integer = (
  description: string,
  limit = Number.MAX_SAFE_INTEGER,
  least = 1,
): Field<number, false> =>
  field("word", { type: "integer", description }, (value, name) => {
    const number = typeof value === "string" && /^\s*\d+(\.0*)?\s*$/.test(value) ? Number(value) : value;
    if (typeof number !== "number" || !Number.isInteger(number) || number < least) {
      throw invalid(name, `a whole number from ${least}`, value);
    }
    if (number > limit) throw tooLarge(name, limit, "");
    return number;
  });

/** Stays text, as its schema says. `millisecondsOf` gives its length. */
export const duration = (description: string): Field<string, false> =>
  field("duration", { type: "string", description }, (value, name) => {
    if (parseDuration(value) === null) throw invalid(name, DURATION_RULE, value);
    return String(value);
  });

export const millisecondsOf = (given: string | undefined): number | undefined =>
  parseDuration(given) ?? undefined;

const MAX_ITEM = 300;

function itemsOf(value: unknown, name: string, limit: number, comma: RegExp | string = ","): unknown[] {
  if (Array.isArray(value)) return value;
  const given = readText(value, name, limit * (MAX_ITEM + 4)).trim();
  if (!given.startsWith("[")) return given.split(comma);
  try {
    return JSON.parse(given) as unknown[];
  } catch {
    throw invalid(name, 'a list, such as ["a", "b"] or a, b', value);
  }
}

/** With `commasSplit`, for names, an item may itself be a list, as each flag of a command line is. */
export const list = (description: string, limit: number, commasSplit: boolean): Field<string[], false> =>
  field(
    commasSplit ? "names" : "items",
    { type: "array", items: { type: "string" }, description },
    (value, name) => {
      const given = itemsOf(value, name, limit);
      if (given.length > limit) throw tooLarge(name, limit, " items");
      const items = given
        .flatMap((item) =>
          commasSplit && typeof item === "string" ? itemsOf(item, name, limit, COMMA) : [item],
        )
        .map((item) => readLine(item, `Each of ${name}`, MAX_ITEM))
        .filter(Boolean);
      if (items.length > limit) throw tooLarge(name, limit, " items");
      return items;
    },
  );
