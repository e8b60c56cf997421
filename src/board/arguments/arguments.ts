import { nearest } from "../../config/nearest.ts";
import { foldKey } from "../../config/objects.ts";
import { BulletinError } from "../../common/errors.ts";
import { type Field, type FieldSchema, isUnset, readField } from "./fields.ts";

export type Fields = Record<string, Field<unknown>>;

type ValueOf<Each> = Each extends Field<infer Value> ? Value : never;
type RequiredKeys<All> = {
  [Key in keyof All]: All[Key] extends Field<unknown, true> ? Key : never;
}[keyof All];

export type ArgumentsOf<All extends Fields> = { [Key in RequiredKeys<All>]: ValueOf<All[Key]> } & {
  [Key in Exclude<keyof All, RequiredKeys<All>>]?: ValueOf<All[Key]> | undefined;
};

export interface ArgumentsSchema {
  type: "object";
  properties: Record<string, FieldSchema>;
  required: string[];
}

/** `all` includes the arguments that the tools do not publish. */
export function schemaOf(fields: Fields, all = false): ArgumentsSchema {
  const listed = Object.entries(fields).filter(([, field]) => all || !field.unlisted);
  return {
    type: "object",
    properties: Object.fromEntries(listed.map(([name, field]) => [name, field.schema])),
    required: listed.filter(([, field]) => field.required).map(([name]) => name),
  };
}

/** Compares no deeper than a flat list, however deep the values are. */
const isSame = (a: unknown, b: unknown): boolean =>
  Array.isArray(a) && Array.isArray(b)
    ? a.length === b.length && a.every((item, at) => item === b[at])
    : a === b;

const invalid = (message: string): BulletinError => new BulletinError("invalid_argument", message);

/** The values that were given, under their proper names. */
function givenValues(fields: Fields, raw: unknown): Map<string, unknown> {
  const given = new Map<string, unknown>();
  if (isUnset(raw)) return given;
  const listed = Object.keys(schemaOf(fields).properties);
  if (typeof raw !== "object" || raw === null || Array.isArray(raw)) {
    throw invalid(`The arguments must be an object with these keys: ${listed.join(", ")}.`);
  }
  for (const [key, value] of Object.entries(raw)) {
    if (isUnset(value)) continue;
    const folded = foldKey(key);
    const name = Object.hasOwn(fields, key)
      ? key
      : Object.keys(fields).find((each) => foldKey(each) === folded);
    if (name === undefined) {
      const [guess] = nearest(key, listed);
      const choices = guess
        ? `Did you mean ${guess}? The arguments are: ${listed.join(", ")}.`
        : "Send none.";
      throw invalid(`There is no argument ${JSON.stringify(key.slice(0, 60))}. ${choices}`);
    }
    if (given.has(name) && !isSame(given.get(name), value)) {
      throw invalid(`${name} was given twice, with different values. Give it once.`);
    }
    given.set(name, value);
  }
  return given;
}

/** Accepts whatever has one meaning, and refuses the rest by name. */
export function readArguments<All extends Fields>(fields: All, raw: unknown): ArgumentsOf<All> {
  const given = givenValues(fields, raw);
  const values: Record<string, unknown> = {};
  for (const [name, field] of Object.entries(fields)) {
    const value = readField(field, given.get(name), name);
    if (value !== undefined) values[name] = value;
  }
  return values as ArgumentsOf<All>;
}
