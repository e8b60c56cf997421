import { key, NONE, type ValuesOf } from "../objects.ts";
import { inside, type Place, quote, refuse } from "../place.ts";
import * as read from "../values.ts";
import type { Machine, MissingNeed, SeatKind, Variables } from "./kind.ts";
import {
  checkFolder,
  findUnsetVariable,
  isModelName,
  listKeysIn,
  listOwnVariables,
  pickVariables,
  PROGRAM_KEYS,
  type ProgramSettings,
  SEAT_KEYS,
  type SeatSettings,
} from "./shared.ts";

/** Each assistant's name is also the name of its program. */
export const ASSISTANTS = ["claude", "codex", "gemini", "opencode"] as const;
export type Assistant = (typeof ASSISTANTS)[number];

export interface AssistantSeat extends SeatSettings, ProgramSettings {
  kind: "assistant";
  assistant: Assistant;
  model?: string;
}

const MAKERS = { claude: "anthropic", codex: "openai", gemini: "google", opencode: null };

const PREFIXES = {
  claude: ["CLAUDE_", "ANTHROPIC_"],
  codex: ["CODEX_", "OPENAI_"],
  gemini: ["GEMINI_", "GOOGLE_"],
  opencode: ["OPENCODE_"],
};

function listPrefixes({ assistant, model }: AssistantSeat): string[] {
  if (assistant !== "opencode" || !model) return PREFIXES[assistant];
  // opencode serves many providers, and its model's name starts with the one in use.
  const provider = model.replace(/\/.*/, "").replaceAll("-", "_").toUpperCase();
  return [...PREFIXES.opencode, ...(provider === "GOOGLE" ? PREFIXES.gemini : [`${provider}_`])];
}

export const pickMakers = (seat: AssistantSeat, env: Variables): Variables =>
  pickVariables(env, (name) => listPrefixes(seat).some((prefix) => name.startsWith(prefix)));

const KEYS = {
  assistant: key(
    read.oneOf(ASSISTANTS),
    NONE,
    `A coding assistant, run read-only: ${ASSISTANTS.join(", ")}.`,
  ),
  ...SEAT_KEYS,
  ...PROGRAM_KEYS,
};

function readAssistant(entry: ValuesOf<typeof KEYS> & { assistant: Assistant }, place: Place): AssistantSeat {
  const { assistant, model, instructions, cwd, env, timeout } = entry;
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

function findMissingProgram(seat: AssistantSeat, { env, findProgram }: Machine): MissingNeed | null {
  if (findProgram(seat.assistant, { ...env, ...listOwnVariables(seat) })) return null;
  const problem = `needs the program "${seat.assistant}", which is not on the PATH`;
  return { code: "missing_program", problem, fix: "Install it, or add its folder to the PATH." };
}

function fromWord(word: string): AssistantSeat | null {
  const [first = "", ...rest] = word.split(":");
  const assistant = ASSISTANTS.find((name) => name === first.toLowerCase());
  if (!assistant) return null;
  if (rest.length === 0) return { kind: "assistant", assistant };
  const model = rest.join(":");
  return isModelName(model) ? { kind: "assistant", assistant, model } : null;
}

/** A coding assistant that the board runs read-only. */
export const assistantKind: SeatKind<AssistantSeat> = {
  name: "assistant",
  keys: KEYS,
  read: readAssistant,
  seat: {
    // An assistant is a large program.
    concurrency: 8,
    usesFolder: true,
    toWord: ({ assistant, model }) => (model ? `${assistant}:${model}` : assistant),
    fromWord,
    toEntry: ({ assistant, model }) => ({ assistant, ...(model && { model }) }),
    identify: ({ assistant }) => ({ service: assistant, provider: MAKERS[assistant] }),
  },
  listGivenKeys: (seat) => listKeysIn(listOwnVariables(seat)),
  pickMakers,
  findMissingNeed: (seat, machine) => findUnsetVariable(seat) ?? findMissingProgram(seat, machine),
  check: checkFolder,
};
