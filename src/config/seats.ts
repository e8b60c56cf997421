import { isAgentId } from "./groups.ts";

// The settings import this file, so it cannot import theirs.
type Env = Readonly<Record<string, string | undefined>>;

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
  // It has variables of its own, so that OpenAI's key is never sent to another server unasked.
  "openai-compatible": {
    keyVariables: ["OPENAI_COMPATIBLE_API_KEY"],
    needsKey: false,
    urlVariable: "OPENAI_COMPATIBLE_BASE_URL",
    url: null,
  },
} as const satisfies Record<string, ProviderFacts>;

export type Provider = keyof typeof PROVIDERS;

/** Each is also the name of its program. */
export const ASSISTANTS = ["claude", "codex", "gemini", "opencode"] as const;
export type Assistant = (typeof ASSISTANTS)[number];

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

interface SeatSettings {
  about?: string;
  instructions?: string;
  price?: Price;
  timeoutMs?: number;
}

export interface ModelSeat extends SeatSettings {
  kind: "model";
  provider: Provider;
  /** As the provider knows it. */
  model: string;
  /** Left out, these come from the provider's usual variables. Null is a `${NAME}` that this process lacks. */
  baseUrl?: string | null;
  apiKey?: string | null;
}

export interface AssistantSeat extends SeatSettings, ProgramSettings {
  kind: "assistant";
  assistant: Assistant;
  model?: string;
}

export type Seat = ModelSeat | AssistantSeat;

export const isSecretName = (variable: string): boolean => /token|secret|passw|key/i.test(variable);

/** A short value is a placeholder, and a number is a setting such as MAX_TOKENS. Masking either would garble text. */
export const looksLikeKey = (value: string | null | undefined): value is string =>
  typeof value === "string" && value.length >= 8 && !/^\d+$/.test(value);

export const findSet = (names: readonly string[], env: Env): string | undefined =>
  names.find((name) => env[name]?.trim());

export function findKey({ apiKey, provider }: ModelSeat, env: Env): string | null {
  if (apiKey !== undefined) return apiKey;
  const variable = findSet(PROVIDERS[provider].keyVariables, env);
  return (variable && env[variable]?.trim()) ?? null;
}

/** `OLLAMA_HOST` is often just a host, or a host and a port. */
function completeOllamaHost(host: string): string {
  if (host.includes("://")) return host;
  return `http://${host.replace(/^(?=:)/, "127.0.0.1")}${/:\d+(?:\/|$)/.test(host) ? "" : ":11434"}`;
}

export function findBaseUrl({ baseUrl, provider }: ModelSeat, env: Env): string | null {
  if (baseUrl !== undefined) return baseUrl;
  const { urlVariable, url } = PROVIDERS[provider];
  const given = env[urlVariable]?.trim();
  if (!given) return url;
  return provider === "ollama" ? completeOllamaHost(given) : given;
}

export const MODEL_RULE = `PROVIDER/NAME, where the provider is one of ${Object.keys(PROVIDERS).join(", ")}`;

/** A name becomes an argument of a program, or part of a URL. */
export const isModelName = (name: string): boolean => /^\w[\w.:@/+[\]-]{0,199}$/.test(name);

/** The name may hold slashes of its own, as OpenRouter's do. */
export function parseModel(text: string): Pick<ModelSeat, "provider" | "model"> | null {
  const [first = "", ...rest] = text.split("/");
  const [provider, model] = [first.toLowerCase(), rest.join("/")];
  return Object.hasOwn(PROVIDERS, provider) && isModelName(model)
    ? { provider: provider as Provider, model }
    : null;
}

/** The seat as one word: `ollama/qwen3`, `claude` or `codex:MODEL`. */
export function nameSeat(seat: Seat): string {
  if (seat.kind === "model") return `${seat.provider}/${seat.model}`;
  return seat.model ? `${seat.assistant}:${seat.model}` : seat.assistant;
}

function parseSeat(word: string): Seat | null {
  const [first = "", ...rest] = word.split(":");
  const assistant = ASSISTANTS.find((name) => name === first.toLowerCase());
  if (!assistant) {
    const parsed = parseModel(word);
    return parsed && { kind: "model", ...parsed };
  }
  if (rest.length === 0) return { kind: "assistant", assistant };
  const model = rest.join(":");
  return isModelName(model) ? { kind: "assistant", assistant, model } : null;
}

/** A long name ends in a checksum, so that two which start alike stay apart. */
function makeAgentId(name: string): string {
  const id = name.toLowerCase().replace(/[^a-z0-9_.]+/g, "-");
  if (isAgentId(id)) return id;
  const checksum = Buffer.from(id).reduce((sum, byte) => (sum * 31 + byte) % 36 ** 6, 0);
  return `${id.slice(0, 57)}-${checksum.toString(36)}`;
}

export interface NamedSeat {
  id: string;
  seat: Seat;
  /** The same seat as it is written under `agents`. Neither holds a key. */
  entry: { model?: string; assistant?: Assistant };
}

/** The reverse of `nameSeat`. Null if the word is no seat, in which case it may be an agent or a group. */
export function readSeatWord(word: string): NamedSeat | null {
  const seat = parseSeat(word.trim());
  if (!seat) return null;
  const entry =
    seat.kind === "model"
      ? { model: nameSeat(seat) }
      : { assistant: seat.assistant, ...(seat.model && { model: seat.model }) };
  return { id: makeAgentId(nameSeat(seat)), seat, entry };
}
