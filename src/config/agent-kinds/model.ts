import { MINUTE_MS } from "../../core/policy.ts";
import { key, NONE, type ValuesOf } from "../objects.ts";
import { inside, type Place, quote, refuse } from "../place.ts";
import * as read from "../values.ts";
import type { Machine, MissingNeed, SeatKind, Variables } from "./kind.ts";
import {
  isModelName,
  localText,
  looksLikeKey,
  missReference,
  SEAT_KEYS,
  type SeatSettings,
} from "./shared.ts";

export interface ProviderFacts {
  /** The variables that usually hold its key, in order. */
  keyVariables: readonly string[];
  needsKey: boolean;
  /** The variable that usually holds another address for it. */
  urlVariable: string;
  url: string | null;
}

export const PROVIDERS = {
  openai: {
    keyVariables: ["OPENAI_API_KEY"],
    needsKey: true,
    urlVariable: "OPENAI_BASE_URL",
    url: "https://api.openai.com/v1",
  },
  anthropic: {
    keyVariables: ["ANTHROPIC_API_KEY"],
    needsKey: true,
    urlVariable: "ANTHROPIC_BASE_URL",
    url: "https://api.anthropic.com",
  },
  google: {
    keyVariables: ["GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "GOOGLE_API_KEY"],
    needsKey: true,
    urlVariable: "GOOGLE_GEMINI_BASE_URL",
    url: "https://generativelanguage.googleapis.com",
  },
  openrouter: {
    keyVariables: ["OPENROUTER_API_KEY"],
    needsKey: true,
    urlVariable: "OPENROUTER_BASE_URL",
    url: "https://openrouter.ai/api/v1",
  },
  ollama: {
    keyVariables: ["OLLAMA_API_KEY"],
    needsKey: false,
    urlVariable: "OLLAMA_HOST",
    url: "http://127.0.0.1:11434",
  },
  // This provider has variables of its own, so that OpenAI's key is never sent to another server unasked.
  "openai-compatible": {
    keyVariables: ["OPENAI_COMPATIBLE_API_KEY"],
    needsKey: false,
    urlVariable: "OPENAI_COMPATIBLE_BASE_URL",
    url: null,
  },
} as const satisfies Record<string, ProviderFacts>;

export type Provider = keyof typeof PROVIDERS;

export interface ModelSeat extends SeatSettings {
  kind: "model";
  provider: Provider;
  /** As the provider knows it. */
  model: string;
  /** Left out, these come from the provider's usual variables. Null is a `${NAME}` that this process lacks. */
  baseUrl?: string | null;
  apiKey?: string | null;
}

export const findSet = (names: readonly string[], env: Variables): string | undefined =>
  names.find((name) => env[name]?.trim());

export function findKey({ apiKey, provider }: ModelSeat, env: Variables): string | null {
  if (apiKey !== undefined) return apiKey;
  const variable = findSet(PROVIDERS[provider].keyVariables, env);
  return (variable && env[variable]?.trim()) ?? null;
}

/** `OLLAMA_HOST` is often just a host, or a host and a port. */
function completeOllamaHost(host: string): string {
  if (host.includes("://")) return host;
  return `http://${host.replace(/^(?=:)/, "127.0.0.1")}${/:\d+(?:\/|$)/.test(host) ? "" : ":11434"}`;
}

export function findBaseUrl({ baseUrl, provider }: ModelSeat, env: Variables): string | null {
  if (baseUrl !== undefined) return baseUrl;
  const { urlVariable, url } = PROVIDERS[provider];
  const given = env[urlVariable]?.trim();
  if (!given) return url;
  return provider === "ollama" ? completeOllamaHost(given) : given;
}

export const MODEL_RULE = `PROVIDER/NAME, where the provider is one of ${Object.keys(PROVIDERS).join(", ")}`;

/** The name may hold slashes of its own, as OpenRouter's do. */
function parseModel(text: string): Pick<ModelSeat, "provider" | "model"> | null {
  const [first = "", ...rest] = text.split("/");
  const [provider, model] = [first.toLowerCase(), rest.join("/")];
  return Object.hasOwn(PROVIDERS, provider) && isModelName(model)
    ? { provider: provider as Provider, model }
    : null;
}

const serverUrl: read.Reader<string | null> = (value, place) => {
  const address = localText(value, place);
  if (address === null) return null;
  const { username, password, search } = read.checkUrl(address, ["https", "http"], place);
  if (username || password || search)
    throw refuse(place, 'this URL cannot hold a user, a password or a query. Give the key as "apiKey".');
  return address;
};

const KEYS = {
  ...SEAT_KEYS,
  apiKey: key(read.credential, NONE, "The key for `model`, in place of its provider's usual variable."),
  baseUrl: key(serverUrl, NONE, "The server for `model`, in place of its provider's."),
};

function readModel(entry: ValuesOf<typeof KEYS>, place: Place): ModelSeat {
  const { model: name = "" } = entry;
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

function findMissingNeed(seat: ModelSeat, { env }: Machine): MissingNeed | null {
  const { keyVariables, needsKey, urlVariable } = PROVIDERS[seat.provider];
  if (seat.apiKey === null) return missReference("missing_key", '"apiKey"');
  if (seat.baseUrl === null) return missReference("missing_address", '"baseUrl"');
  if (needsKey && findKey(seat, env) === null) {
    const fix = `Set ${keyVariables[0]}, or give the seat an "apiKey".`;
    return { code: "missing_key", problem: `has no key for ${seat.provider}`, fix };
  }
  const url = findBaseUrl(seat, env) ?? "";
  if (/^https?:\/\/[^@]+$/i.test(url) && URL.canParse(url)) return null;
  const fix = `Set ${urlVariable} or the seat's "baseUrl" to an address such as http://127.0.0.1:8000/v1.`;
  return { code: "missing_address", problem: "has no usable address for its server", fix };
}

const toWord = ({ provider, model }: ModelSeat): string => `${provider}/${model}`;

/** A model that the board calls through its provider's API. */
export const modelKind: SeatKind<ModelSeat> = {
  name: "model",
  keys: KEYS,
  read: readModel,
  seat: {
    // A model costs this process only one request.
    concurrency: 32,
    limitMs: 5 * MINUTE_MS,
    toWord,
    fromWord(word) {
      const parsed = parseModel(word);
      return parsed && { kind: "model", ...parsed };
    },
    toEntry: (seat) => ({ model: toWord(seat) }),
    identify: ({ provider }) => ({ service: provider, provider }),
  },
  listGivenKeys: (seat, env) => [findKey(seat, env)].filter(looksLikeKey),
  findMissingNeed,
};
