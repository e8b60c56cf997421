import { listCredentials, listKnownSecrets } from "../config/known-secrets.ts";
import type { Env, Settings } from "../config/settings.ts";
import type { Actor } from "../core/bulletin.ts";
import type { Origin } from "../store/origins.ts";
import type { Store } from "../store/store.ts";
import type { HostedAgent } from "../store/workers.ts";
import type { Evidence } from "../core/evidence.ts";
import type { Reader } from "../core/visibility.ts";

/** Who is acting, as the transport knows it. No argument of an operation can change this. */
export interface Caller {
  actor: Actor;
  /** The host's name for the caller's conversation, to which an outcome goes back. */
  conversation?: string | undefined;
  /** The bulletin that the caller was woken for. */
  causeId?: string | undefined;
  model?: string | undefined;
  /** Set for a command run from an agent's shell, where the agent's identity cannot be verified. */
  postAndReadOnly?: boolean | undefined;
  /** Set when such a command names its own agent, so it could be any agent under another's name. */
  selfNamed?: boolean | undefined;
  /** Set where a model or a chat reads what an operator is shown. */
  isOverheard?: boolean | undefined;
  /** Set by `ask`, and kept with any bulletin that the call changes. */
  origin?: Origin | undefined;
  /** The agents that the caller is about to wake itself. */
  wakes?: string[] | undefined;
  /** Secrets that only this caller knows of, to be masked with the rest. */
  secrets?: readonly string[] | undefined;
  /** Ends a wait early. */
  signal?: AbortSignal | undefined;
}

export const readerOf = ({ actor, isOverheard, selfNamed }: Caller): Reader =>
  isOverheard || selfNamed ? { ...actor, isOverheard: true } : actor;

/** One mailroom: its settings and its data. Opening it does no I/O. */
export interface Board {
  home: string;
  /** The environment, whose credentials are masked. */
  env: Env;
  /** Throws `invalid_settings` if there have never been good ones. */
  settings(): Settings;
  /** The host's agents, where this process can ask the host or read its settings. */
  hostAgents(): string[];
  /** The host's `description` of each, where this process can read it. Others use what a gateway recorded. */
  describeHostAgents?(): HostedAgent[];
  /** Gathers a held call's evidence afresh, where this process can. Null if it is not the call's machine. */
  gatherAgain?(earlier: Evidence): Promise<Evidence | null>;
  /** Logs a fault that does not fail the call. Each message is logged once. */
  warn(message: string): void;
  /** Logs an error's stack, with secrets masked. A `BulletinError` is expected, and is not logged. */
  logUnexpected(error: unknown): void;
  store: Store;
  close(): Promise<void>;
}

/** All that one call of an operation works with. */
export interface Context {
  board: Board;
  caller: Caller;
  settings: Settings;
}

/** Every value that this process knows to be a secret. It never throws, so that any fault can be reported. */
export function listSecrets(board: Pick<Board, "settings" | "env">): string[] {
  try {
    return listKnownSecrets(board.settings(), board.env);
  } catch {
    return listCredentials(board.env);
  }
}
