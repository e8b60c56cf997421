// This file is copied into the published types, so it may import nothing.

export interface BoardOptions {
  /** The mailroom folder. Default: `BULLETIN_HOME`, or `mailroom` in OpenClaw's state folder. */
  home?: string;
  /** Act as this agent. Without it you are an operator. */
  as?: string;
  /** While it is open, also wake the agents in the settings and send chat messages, as `bulletin serve` does. */
  deliver?: boolean;
  /** Told of a settings file that breaks, and of deliveries that fail. Default: `process.emitWarning`. */
  onProblem?(message: string): void;
}
