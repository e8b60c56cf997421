import { statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import { fields, key, NONE } from "../objects.ts";
import { inside, type Place, quote, refuse } from "../place.ts";
import { isRecord } from "../read-file.ts";
import { fillReferences } from "../references.ts";
import * as read from "../values.ts";
import type { MissingNeed, Problem, Variables } from "./kind.ts";

// What several kinds of agent have in common: the settings of a program or a seat, and the handling of keys.

/** In US dollars for a million tokens. */
export interface Price {
  input: number;
  output: number;
}

/** What any agent that runs as a program can be given. */
export interface ProgramSettings {
  /** Absolute. */
  cwd?: string;
  /** A value is null if it refers to a `${NAME}` that this process lacks. */
  env?: Record<string, string | null>;
}

export interface SeatSettings {
  about?: string;
  instructions?: string;
  price?: Price;
  timeoutMs?: number;
}

export const isSecretName = (variable: string): boolean => /token|secret|passw|key/i.test(variable);

/** A short value is a placeholder, and a number is a setting such as MAX_TOKENS. Masking either would garble text. */
export const looksLikeKey = (value: string | null | undefined): value is string =>
  typeof value === "string" && value.length >= 8 && !/^\d+$/.test(value);

/** A name becomes an argument of a program, or part of a URL. */
export const isModelName = (name: string): boolean => /^\w[\w.:@/+[\]-]{0,199}$/.test(name);

export const pickVariables = (env: Variables, wanted: (name: string, value: string) => boolean): Variables =>
  Object.fromEntries(
    Object.entries(env).filter(([name, value]) => value !== undefined && wanted(name, value)),
  );

export const listKeysIn = (env: Variables): string[] =>
  Object.values(pickVariables(env, isSecretName))
    .map((value) => value?.trim())
    .filter(looksLikeKey);

export const listOwnVariables = ({ env = {} }: ProgramSettings): Variables =>
  Object.fromEntries(Object.entries(env).map(([name, value]) => [name, value ?? undefined]));

function refersToUnset(value: unknown, { reading }: Place): boolean {
  let isUnset = false;
  fillReferences(String(value), (name) => {
    isUnset ||= reading.lookup(name) === undefined;
    return "";
  });
  return isUnset;
}

/** Like a credential, such text is null in a process that lacks its `${NAME}`. But it is no secret. */
export const localText: read.Reader<string | null> = (value, place) =>
  (refersToUnset(value, place) ? read.credential : read.text)(value, place);

/** A relative folder starts at the mailroom. */
const folder: read.Reader<string> = (value, place) => {
  const path = read
    .text(value, place)
    .replace(/^~(?=$|[\\/])/, () => place.reading.lookup("HOME") ?? homedir());
  return resolve(dirname(place.file), path);
};

const variables: read.Reader<Record<string, string | null>> = (value, place) => {
  if (!isRecord(value)) throw refuse(place, 'this must be an object. Write it as { NAME: "value", … }.');
  const entries = Object.entries(value).filter(([, each]) => each !== null);
  return Object.fromEntries(
    entries.map(([name, each]) => {
      if (!/^[A-Za-z_]\w*$/.test(name))
        throw refuse(place, `${quote(name)} cannot be a variable. Use letters, digits and "_".`);
      const text = typeof each === "boolean" ? String(each) : each;
      const isSecret = isSecretName(name) && looksLikeKey(String(text));
      return [name, (isSecret ? read.credential : localText)(text, inside(place, name))];
    }),
  );
};

const dollars = read.dollars("US dollars for a million tokens, such as 1.25");
const priceFields = fields({ input: key(dollars, NONE, ""), output: key(dollars, NONE, "") });

const price: read.Reader<Price> = (value, place) => {
  const { input, output } = priceFields(value, place);
  if (input !== undefined && output !== undefined) return { input, output };
  throw refuse(place, "give both prices, in US dollars for a million tokens: { input: 1.25, output: 10 }.");
};

const TIMEOUT_KEY = {
  timeout: key(
    read.duration,
    "10m",
    "How long one run of `command` or `assistant` may take. For `model`, 5m.",
  ),
};

export const PROGRAM_KEYS = {
  cwd: key(
    folder,
    NONE,
    "The folder in which `command` runs, or that `assistant` reads, if no repository is under review.",
  ),
  env: key(variables, NONE, "More environment variables for `command` or `assistant`."),
  ...TIMEOUT_KEY,
};

export const SEAT_KEYS = {
  model: key(
    read.text,
    NONE,
    "A [model](agents.md#models) as `PROVIDER/NAME`, or the model that `assistant` uses.",
  ),
  instructions: key(read.text, NONE, "What a model or an assistant is told before each question."),
  price: key(
    price,
    NONE,
    "What a model or an assistant costs: `{input, output}`, in US dollars for a million tokens.",
  ),
  ...TIMEOUT_KEY,
};

export const missReference = (code: MissingNeed["code"], setting: string): MissingNeed => ({
  code,
  problem: `has ${setting} set to a variable that this process lacks`,
  fix: "Set that variable, or put it in .env in OpenClaw's state folder.",
});

export function findUnsetVariable({ env = {} }: ProgramSettings): MissingNeed | null {
  const unset = Object.entries(env).find(([, value]) => value === null);
  return unset ? missReference("missing_variable", `${unset[0]} in its "env"`) : null;
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

export function checkFolder({ cwd }: ProgramSettings, id: string): Problem | null {
  if (!cwd || isFolder(cwd)) return null;
  return {
    code: "missing_folder",
    message: `${id} is to run in ${cwd}, which is not a folder.`,
    fix: (file) => `Correct agents.${id}.cwd in ${file}.`,
  };
}
