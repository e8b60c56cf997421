import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import { fields, foldKey, key, NONE, type ValuesOf } from "./objects.ts";
import { inside, type Place, quote, refuse, warn } from "./place.ts";
import { isRecord, isRemark } from "./read-file.ts";
import { fillReferences } from "./references.ts";
import {
  type Assistant,
  ASSISTANTS,
  type AssistantSeat,
  findBaseUrl,
  findKey,
  isModelName,
  isSecretName,
  looksLikeKey,
  MODEL_RULE,
  type ModelSeat,
  parseModel,
  type Price,
  type ProgramSettings,
  PROVIDERS,
  type Seat,
} from "./seats.ts";
import * as read from "./values.ts";

function refersToUnset(value: unknown, { reading }: Place): boolean {
  let isUnset = false;
  fillReferences(String(value), (name) => {
    isUnset ||= reading.lookup(name) === undefined;
    return "";
  });
  return isUnset;
}

/** Like a credential, it is null in a process that lacks its `${NAME}`. But it is no secret. */
const localText: read.Reader<string | null> = (value, place) =>
  (refersToUnset(value, place) ? read.credential : read.text)(value, place);

const serverUrl: read.Reader<string | null> = (value, place) => {
  const address = localText(value, place);
  if (address === null) return null;
  const { username, password, search } = read.checkUrl(address, ["https", "http"], place);
  if (username || password || search)
    throw refuse(place, 'this URL cannot hold a user, a password or a query. Give the key as "apiKey".');
  return address;
};

/** A relative one starts at the mailroom. */
export const folder: read.Reader<string> = (value, place) => {
  const path = read
    .text(value, place)
    .replace(/^~(?=$|[\\/])/, () => place.reading.lookup("HOME") ?? homedir());
  return resolve(dirname(place.file), path);
};

export const variables: read.Reader<Record<string, string | null>> = (value, place) => {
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

export const price: read.Reader<Price> = (value, place) => {
  const { input, output } = priceFields(value, place);
  if (input !== undefined && output !== undefined) return { input, output };
  throw refuse(place, "give both prices, in US dollars for a million tokens: { input: 1.25, output: 10 }.");
};

/** An entry under `agents`. Each kind but `passive` has a waker. */
export type OutsideAgent = { about?: string } & (
  | Seat
  | ({ kind: "command"; command: string[]; timeoutMs?: number } & ProgramSettings)
  | { kind: "webhook"; url: string; secret: string }
  /** `broken` if the entry tries to give it a waker, and this process cannot use that. */
  | { kind: "passive"; broken?: true }
);

export const AGENT_KEYS = {
  about: key(read.text, NONE, "What the agent knows or looks after, in a line."),
  model: key(read.text, NONE, "A [model](models.md) as `PROVIDER/NAME`, or the model that `assistant` uses."),
  assistant: key(
    read.oneOf(ASSISTANTS),
    NONE,
    `A coding assistant, run read-only: ${ASSISTANTS.join(", ")}.`,
  ),
  instructions: key(read.text, NONE, "What a model or an assistant is told before each question."),
  apiKey: key(read.credential, NONE, "The key for `model`, in place of its provider's usual variable."),
  baseUrl: key(serverUrl, NONE, "The server for `model`, in place of its provider's."),
  price: key(
    price,
    NONE,
    "What a model or an assistant costs: `{input, output}`, in US dollars for a million tokens.",
  ),
  command: key(read.argv, NONE, "The program that wakes the agent, and its arguments, as a list."),
  cwd: key(folder, NONE, "The folder in which `command` runs, or that `assistant` reads."),
  env: key(variables, NONE, "More environment variables for `command` or `assistant`."),
  timeout: key(
    read.duration,
    "10m",
    "How long one run of `command` or `assistant` may take. For `model`, 5m.",
  ),
  webhook: key(read.credential, NONE, "The URL that wakes the agent."),
  secret: key(read.credential, NONE, "The key that signs each webhook request. Required with `webhook`."),
};

type Entry = ValuesOf<typeof AGENT_KEYS>;

const agentFields = fields(AGENT_KEYS);

const USED_KEYS: Record<Exclude<OutsideAgent["kind"], "passive">, (keyof Entry)[]> = {
  model: ["model", "instructions", "price", "timeout", "apiKey", "baseUrl"],
  assistant: ["assistant", "model", "instructions", "price", "timeout", "cwd", "env"],
  command: ["command", "timeout", "cwd", "env"],
  webhook: ["webhook", "secret"],
};

function readWebhook(url: string | null, { command, secret }: Entry, place: Place): OutsideAgent {
  if (command) throw refuse(place, 'it has both "command" and "webhook". Keep one of them.');
  if (secret === undefined)
    throw refuse(place, 'a webhook must be signed. Add a "secret" that the receiver knows.');
  if (url === null || secret === null) return { kind: "passive", broken: true };
  const { username, password } = read.checkUrl(url, ["https", "http"], place);
  if (username || password)
    throw refuse(
      place,
      "a webhook's URL cannot hold a user or a password. Have the receiver check the signature.",
    );
  return { kind: "webhook", url, secret };
}

function readModel(name: string, entry: Entry, place: Place): ModelSeat {
  const parsed = parseModel(name);
  if (!parsed) throw refuse(inside(place, "model"), `found ${quote(name)}. Give ${MODEL_RULE}.`);
  const { instructions, apiKey, baseUrl, timeout } = entry;
  const seat: ModelSeat = {
    kind: "model",
    ...parsed,
    instructions,
    apiKey,
    baseUrl,
    price: entry.price,
    timeoutMs: timeout,
  };
  // The usual variables are looked for wherever a `${NAME}` is.
  const { keyVariables, urlVariable } = PROVIDERS[seat.provider];
  const names = [
    ...(apiKey === undefined ? keyVariables : []),
    ...(baseUrl === undefined ? [urlVariable] : []),
  ];
  const usual = Object.fromEntries(names.map((each) => [each, place.reading.lookup(each)]));
  seat.apiKey = findKey(seat, usual) ?? apiKey;
  if (usual[urlVariable]) seat.baseUrl = findBaseUrl(seat, usual);
  if (looksLikeKey(seat.apiKey)) place.reading.secrets.add(seat.apiKey);
  return seat;
}

function readAssistant(assistant: Assistant, entry: Entry, place: Place): AssistantSeat {
  const { model, instructions, cwd, env, timeout } = entry;
  if (model !== undefined && !isModelName(model))
    throw refuse(
      inside(place, "model"),
      `found ${quote(model)}. Give a model's name as ${assistant} takes it.`,
    );
  return {
    kind: "assistant",
    assistant,
    model,
    instructions,
    cwd,
    env,
    price: entry.price,
    timeoutMs: timeout,
  };
}

function readKind(entry: Entry, place: Place): OutsideAgent | null {
  const { command, cwd, env, timeout, webhook, assistant, model } = entry;
  if (webhook !== undefined) return readWebhook(webhook, entry, place);
  if (command) return { kind: "command", command, cwd, env, timeoutMs: timeout };
  if (assistant) return readAssistant(assistant, entry, place);
  return model === undefined ? null : readModel(model, entry, place);
}

export const outsideAgent: read.Reader<OutsideAgent> = (value, place) => {
  const { about, ...entry } = agentFields(value ?? {}, place);
  const agent = readKind(entry, place);
  if (!agent) {
    const hasSettings = Object.entries(value ?? {}).some(
      ([name, each]) => !isRemark(name) && foldKey(name) !== "about" && each !== null,
    );
    return { kind: "passive", about, ...(hasSettings && { broken: true }) };
  }
  for (const name of Object.keys(entry) as (keyof Entry)[]) {
    if (agent.kind !== "passive" && !USED_KEYS[agent.kind].includes(name))
      warn(
        place,
        () => `"${name}" is ignored, since it does not go with "${agent.kind}". Remove one of them.`,
      );
  }
  return { ...agent, about };
};

export const hasWaker = (agent: OutsideAgent | undefined): boolean =>
  agent !== undefined && agent.kind !== "passive";

export const agentsWithWakers = (agents: ReadonlyMap<string, OutsideAgent>): string[] =>
  [...agents].filter(([, agent]) => hasWaker(agent)).map(([id]) => id);

export const isMeantToWake = (agent: OutsideAgent): boolean => agent.kind !== "passive" || !!agent.broken;

export const actsAsPoster = (agent: OutsideAgent | undefined): boolean =>
  agent?.kind === "command" || agent?.kind === "webhook";
