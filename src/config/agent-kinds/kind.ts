import type { KeyTable } from "../objects.ts";
import type { Place } from "../place.ts";

// A kind is loaded with the settings, so it imports nothing heavy. What it needs from above is handed to it.

/** The settings import this file, so it cannot import their `Env`. */
export type Variables = Readonly<Record<string, string | undefined>>;

/** What this process has, with which to wake an agent. */
export interface Machine {
  env: Variables;
  findProgram(name: string, env: Variables): string | null;
}

/** What keeps this process from waking an agent. Another process may have it. */
export interface MissingNeed {
  code: "missing_key" | "missing_address" | "missing_program" | "missing_variable";
  /** Completes "The agent …". */
  problem: string;
  fix: string;
}

/** What `doctor` reports of an agent. */
export interface Problem {
  code: "missing_folder" | MissingNeed["code"];
  message: string;
  /** `settingsFile` is the name of the file that lists the agent. */
  fix(settingsFile: string): string;
  /** The agent may work all the same. */
  isDoubtful?: boolean;
}

/** A wake or an outcome, on its way to one agent. */
export interface Message {
  agentId: string;
  bulletinId: string;
  /** The round that asks for an answer, or `outcome`. */
  event: string;
  /** All that the agent must read, and how it should reply. */
  text: string;
  /** Null if no reply is wanted. */
  timeLeftMs: number | null;
  /** The folder that was asked about. */
  cwd?: string | undefined;
  signal: AbortSignal;
}

/** What came of sending a message. */
export interface Output {
  text: string;
  /** A command's standard error. */
  errors: string;
  /** Whether `text` was cut at the limit. */
  cut: boolean;
  failure: string | null;
  /** To be masked, beside the settings' secrets. */
  secrets?: string[];
  /** What is masked in an answer too: the settings' secrets and every key. Left out, it is the former alone. */
  keys?: string[];
  /** What a failure says about trying again. */
  advice?: { retry?: "never"; waitMs?: number } | undefined;
}

/** Ways to send the message in hand. */
export interface Means {
  /** The mailroom. */
  home: string;
  /** Runs a program with the message as its input. `env` adds to what it inherits. */
  run(program: {
    argv: string[];
    cwd: string;
    env: Variables;
    timeoutMs: number | undefined;
  }): Promise<Output>;
  /** Posts the message as signed JSON. */
  post(url: string, secret: string): Promise<Output>;
}

interface WakerLimits {
  /** How many agents of this kind one process may have awake at once. */
  concurrency: number;
  /** Whether they run in the folder that was asked about, and so must be on its machine. */
  usesFolder?: boolean;
}

/** Only the sending is a kind's own. Reading the reply, recording it and trying again are the same for all. */
export interface Sender<Agent> extends WakerLimits {
  /** Whether a reply with no answer acknowledges the wake, since the agent answers through the API. */
  answersLater?: boolean;
  send(agent: Agent, message: Message, means: Means): Promise<Output>;
}

/** A seat is a model or a coding assistant that the board consults itself. */
export interface Seating<Agent> extends WakerLimits {
  /** The seat as one word: `ollama/qwen3`, `claude` or `codex:MODEL`. */
  toWord(seat: Agent): string;
  fromWord(word: string): Agent | null;
  /** The seat as it is written under `agents`. */
  toEntry(seat: Agent): Record<string, string>;
  /** The provider or the assistant that is called, and the provider whose prices apply, if that is known. */
  identify(seat: Agent): { service: string; provider: string | null };
  /** For a seat with no `timeout`. Left out, it is a program's. */
  limitMs?: number;
}

/** All that is particular to one kind of entry under `agents`. */
export interface AgentKind<Agent extends { kind: string }> {
  /** Also the key that makes an entry one of this kind. */
  name: Agent["kind"];
  /** Every key that it uses. Any other is ignored, with a warning. */
  keys: KeyTable;
  /** Null if the entry needs a `${NAME}` that this process lacks. */
  read(entry: object, place: Place): Agent | null;
  /** Whether it remembers having posted, so that it is told outcomes and asked for its move. */
  actsAsPoster?: boolean;
  /** A kind that is woken has one of these two. */
  waker?: Sender<Agent>;
  seat?: Seating<Agent>;
  /** The keys that the settings give it by name, or that its provider's variables give it. */
  listGivenKeys?(agent: Agent, env: Variables): string[];
  /** The variables of `env` that are its maker's, which it inherits. */
  pickMakers?(agent: Agent, env: Variables): Variables;
  findMissingNeed?(agent: Agent, machine: Machine): MissingNeed | null;
  /** What `doctor` looks for, once no need is missing. */
  check?(agent: Agent, id: string, home: string, machine: Machine): Problem | null;
}

export interface SeatKind<Agent extends { kind: string }> extends AgentKind<Agent> {
  seat: Seating<Agent>;
}
