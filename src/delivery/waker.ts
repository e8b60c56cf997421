import type { WakeMode } from "../config/settings.ts";
import type { Round } from "../core/bulletin.ts";
import type { TellReason } from "../core/effects.ts";
import type { Detail } from "../views/schemas.ts";

export interface Wake {
  /** Unique to this attempt. */
  key: string;
  agentId: string;
  bulletinId: string;
  round: Round;
  revision: number;
  /** The one tool that `prompt` names. */
  tool: "bulletin_respond" | "bulletin_critique";
  prompt: string;
  mode: WakeMode;
  /** How long the round has left, or a whole round where no deadline applies. */
  timeLeftMs: number;
  /** As this agent may see it. */
  bulletin: Detail;
}

export interface WakeReport {
  model?: string | undefined;
  tokens?: number | undefined;
  /** The agent took the wake and answers in its own time, so the next attempt should leave it some. */
  answersLater?: boolean;
}

/** A wake that ended in words from which no answer could be taken. */
export class UnreadableAnswer extends Error {
  /** Kept for operators. */
  readonly output: string;

  /** `fault` is put to the agent when it is woken again, so it must make sense to the agent too. */
  constructor(fault: string, output: string) {
    super(fault);
    this.output = output;
  }
}

export interface Notice {
  /** The same on every attempt. */
  key: string;
  agentId: string;
  bulletinId: string;
  /** Where the agent posted from, if its transport said. */
  conversation: string | null;
  reason: TellReason;
  text: string;
  bulletin: Detail;
}

/** One way of reaching agents. Repeats, caps, pauses and patience with the busy are not its concern. */
export interface Waker {
  name: string;
  /** How many agents it may have awake at once. */
  concurrency: number;
  agents(): string[];
  /** Those in mid-turn. Nudge the worker when a turn ends. */
  busy?(): string[];
  /** Resolves when the agent's turn ends, answered or not. Throws, with a readable reason, if it fails. */
  wake(wake: Wake, signal: AbortSignal): Promise<WakeReport>;
  /** Resolves once the notice is sure to reach the agent. Throws otherwise, and is tried again. */
  tell(notice: Notice, signal: AbortSignal): Promise<void>;
}
