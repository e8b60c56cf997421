import type { WakeMode } from "../config/settings.ts";
import type { Position, Round } from "../core/bulletin.ts";
import type { TellReason } from "../core/effects.ts";
import type { Detail, Usage } from "../account/views/schemas.ts";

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
  /** The texts of all its revisions, in which an answer could have been planted. */
  wordings?: string[];
  /** What this agent last said on this bulletin, if no answer could be taken from it. */
  uncounted?: string | undefined;
  /** The folder that was asked about, as an absolute path. Commands run there, and assistants read it. */
  cwd?: string | undefined;
}

export interface WakeReport {
  model?: string | undefined;
  /** In and out together. Left out, it is taken from `usage`. */
  tokens?: number | undefined;
  usage?: Usage | undefined;
  /** The agent took the wake and answers in its own time, so the next attempt should leave it some. */
  answersLater?: boolean;
  /** Words from which no answer could be taken, with secrets masked. They are kept for operators. */
  output?: string | undefined;
}

export interface FailureFacts extends WakeReport {
  /** The position in `output`, if it was a no that the board refused. */
  refused?: Position | undefined;
  /** `never` if a person must mend something first. `when_allowed`, after a rate limit, uses up no attempt. */
  retry?: "soon" | "never" | "when_allowed" | undefined;
  /** How long the other side asked us to wait. */
  waitMs?: number | undefined;
}

/** A failed wake of which more is known than the reason: what it cost, and whether to repeat it. */
export class WakeFailure extends Error {
  readonly facts: FailureFacts;

  /** With `output`, the reason is put to the agent when it is woken again, so it must make sense to the agent too. */
  constructor(reason: string, facts: FailureFacts) {
    super(reason);
    this.facts = facts;
  }
}

/** What a poster is told: an outcome, or that it is its move. */
export interface Tell {
  /** The same on every attempt, unless a move is asked again for a fault. */
  key: string;
  /** When what it tells of happened. */
  createdAtMs: number;
  agentId: string;
  bulletinId: string;
  /** Where the agent posted from, if its transport said. */
  conversation: string | null;
  reason: TellReason;
  text: string;
  bulletin: Detail;
  /** Set when a review waits for the poster to act. `version` is that of the bulletin as it is shown. */
  move?: { version: number; timeLeftMs: number; wordings: string[] };
}

/** One way of reaching agents. Repeats, caps, pauses and patience with the busy are not its concern. */
export interface Waker {
  name: string;
  /** How many agents it may have awake at once. */
  concurrency: number;
  agents(): string[];
  /** Whether its agents run in the folder that was asked about, and so must be on its machine. */
  usesFolder?: boolean;
  /** The agents in mid-turn. Nudge the worker when a turn ends. */
  busy?(): string[];
  /** In US dollars. It is 0 for an agent that reveals no cost, and null if only a wake can tell. */
  estimateCost?(agentId: string, prompt: string): Promise<number | null>;
  /**
   * Resolves when the agent has finished, answered or not. Throws, with a readable reason, if it fails. A waker that
   * knows the usage before it records the answer calls `charge` first, so that the outcome has the whole bill.
   */
  wake(wake: Wake, signal: AbortSignal, charge?: (report: WakeReport) => Promise<void>): Promise<WakeReport>;
  /** Resolves once the text is sure to reach the agent. Throws otherwise, and is tried again. A move may report its cost. */
  tell(tell: Tell, signal: AbortSignal): Promise<WakeReport | void>;
}
