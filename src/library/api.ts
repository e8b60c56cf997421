// This file is published as the package's declarations, so it may import nothing.

export interface BoardOptions {
  /** The mailroom folder. Default: `BULLETIN_HOME`, or `mailroom` in OpenClaw's state folder. */
  home?: string;
  /** Act as this agent. Without it you are an operator. */
  as?: string;
  /** While it is open, also wake command and webhook agents and send chat messages, as `bulletin serve` does. */
  deliver?: boolean;
  /** Told of a settings file that breaks, and of deliveries that fail. Default: `process.emitWarning`. */
  onProblem?(message: string): void;
}

/** A refusal is a result, never a throw. Branch on `status`, then on `code`. */
export type Result<Data = object> =
  | ({ status: "ok"; message: string } & Data)
  | { status: "error"; code: string; message: string };

/** Minutes, or text with a unit, such as `"90s"` or `"2h"`. */
type Duration = number | string;

type Protocol = "advisory" | "consensus" | "majority" | "fyi";

export interface Summary {
  id: string;
  topic: string;
  status: "open" | "closed";
  protocol: string;
  round: "discussion" | "critique";
  urgent: boolean;
  board: string;
  createdBy: string;
  createdAt: string;
  closedAt: string | null;
  resolution: string | null;
  /** Null while it is open, and for advice. */
  approved: boolean | null;
  waitingOn: "subscribers" | "poster" | "operator" | "nobody" | null;
  escalation: { reason: string; at: string } | null;
  subscribers: string[];
  pending: string[];
  responseCount: number;
  options: string[];
  choice: string | null;
  deadline: string | null;
  revision: number;
  parentId: string | null;
}

export interface Answer {
  agentId: string;
  position: string | null;
  body: string;
  reservations: string | null;
  choice: string | null;
  timestamp: string | null;
  late: boolean;
  revision: number;
}

export interface Bulletin extends Summary {
  body: string;
  responses: Answer[];
  critiques: Answer[];
  /** Each agent's latest objection or reservation. */
  standing: Answer[];
  yourStatus: "responded" | "pending";
  conditions: { id: string; text: string; raisedBy: string; status: "open" | "fulfilled" }[];
  outcome: string | null;
  /** Grows with every change. */
  version: number;
}

interface PostArguments {
  topic: string;
  body: string;
  subscribers: string[];
  protocol?: Protocol;
  options?: string[];
  board?: string;
  urgent?: boolean;
  parentId?: string;
  roundTimeout?: Duration;
  timeout?: Duration;
  closedNotify?: string;
  id?: string;
  numberedChild?: boolean;
}

interface AnswerArguments {
  bulletinId: string;
  response: string;
  /** Required, except on an `fyi`. */
  position?: "align" | "partial" | "oppose" | "abstain";
  reservations?: string;
  choice?: string;
  revision?: number;
}

interface ListArguments {
  status?: "open" | "closed" | "all";
  search?: string;
  board?: string;
  protocol?: Protocol;
  resolution?:
    | "consensus"
    | "majority"
    | "conditional"
    | "advised"
    | "rejected"
    | "manual"
    | "withdrawn"
    | "stale";
  /** Posted by or put to this agent. */
  agent?: string;
  /** A date, or an age such as `"30d"`. */
  since?: string;
  until?: string;
  conditions?: boolean;
  limit?: number;
  cursor?: string;
}

interface ActArguments {
  bulletinId: string;
  /** The `version` that you read. If the bulletin has changed since, the act is refused. */
  version?: number;
}

interface UpdateArguments extends ActArguments {
  action: "subscribe" | "amend" | "accept" | "withdraw" | "fulfill";
  subscribers?: string[];
  topic?: string;
  body?: string;
  options?: string[];
  revision?: number;
  conditionId?: string;
  note?: string;
}

interface RuleArguments extends ActArguments {
  verdict: "approve" | "reject";
  reason: string;
  withConditions?: boolean;
  choice?: string;
  revision?: number;
}

interface Patience {
  /** Up to 10 minutes. Default: 50 seconds. */
  timeout?: Duration;
}

interface Posted {
  bulletinId: string;
  subscribers: string[];
  duplicate: boolean;
  unreachable: string[];
  related: Summary[];
}

interface Answered {
  bulletinId: string;
  position: string | null;
  subscriberCount: number;
  counted: boolean;
}

interface Listing<Bulletins> {
  count: number;
  bulletins: Bulletins;
  nextCursor: string | null;
  content?: string;
}

export interface Board {
  post(args: PostArguments): Promise<Result<Posted>>;
  respond(args: AnswerArguments): Promise<Result<Answered & { responseCount: number }>>;
  critique(args: AnswerArguments): Promise<Result<Answered & { critiqueCount: number }>>;
  list(args: { bulletinId: string }): Promise<Result<Listing<[Bulletin]>>>;
  list(args?: ListArguments): Promise<Result<Listing<Summary[]>>>;
  update(args: UpdateArguments): Promise<Result<{ bulletinId: string }>>;
  rule(args: RuleArguments): Promise<Result<{ bulletinId: string }>>;
  /** Until the bulletin no longer waits on its subscribers. An id that someone chose must be given whole. */
  wait(
    args: Patience & {
      bulletinId: string;
      untilClosed?: boolean;
      afterVersion?: number;
      untilWakesEnd?: boolean;
    },
  ): Promise<Result<Listing<[Bulletin]> & { timedOut: boolean }>>;
  /** Until there is something for you. */
  wait(args?: Patience): Promise<Result<Listing<Summary[]> & { timedOut: boolean }>>;
  /** Any operation of the HTTP API, by name. */
  call(operation: string, args?: object): Promise<Result<Record<string, unknown>>>;
  /** The same open board, acting as an agent. */
  as(agentId: string): Board;
  /** Ends waits and deliveries, and closes the database, for every `as` too. */
  close(): Promise<void>;
}

/** Nothing is read or created until the first call. It throws only if `as` is not an agent id. */
export declare function openBoard(options?: BoardOptions): Board;

// Without this, a declaration file exports every name in it.
// oxlint-disable-next-line unicorn/require-module-specifiers, typescript/no-useless-empty-export
export {};
