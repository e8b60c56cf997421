import type { Generated } from "kysely";
import type { Round, WaitingOn } from "../core/bulletin.ts";
import type { WakeFault } from "../core/silence.ts";
import type { SearchTables } from "./search-tables.ts";

// Times are milliseconds since 1970, flags are 0 or 1, and JSON is text, so that both engines hold the same values.
type Flag = number;
type Json = string;
export type Status = "open" | "closed";

export interface BulletinsTable {
  seq: Generated<number>;
  id: string;
  /** The id backwards and in lower case, so that a typed tail is an index range. */
  id_tail: string;
  board: string;
  protocol: string;
  status: Status;
  waiting_on: WaitingOn | null;
  resolution: string | null;
  /** `agent:<id>` or `operator:<name>`. */
  poster: string;
  parent_id: string | null;
  created_at: number;
  closed_at: number | null;
  next_due_at: number | null;
  open_conditions: number;
  /** Set while open, to recognise a repeated post. */
  post_key: string | null;
  /** The secret behind each reader's shuffle. */
  salt: string;
  /** Where the poster posted from, in its host's terms. */
  conversation: string | null;
  /** The ids of earlier, similar bulletins. */
  related: Json;
  /** The rules' `Bulletin`, less its subscribers and votes. The columns above index it. */
  state: Json;
  /** Values of an imported bulletin that the rules have no place for. */
  imported: Json | null;
}

export interface RevisionsTable {
  bulletin_seq: number;
  revision: number;
  created_at: number;
  topic: string;
  note: string | null;
  body: string;
  /** Finds the other bulletins that put this same text. */
  text_key: string | null;
}

/** Apart from the revisions, so that only a reader who wants the text pays for it. Names and sizes are in `state`. */
export interface AttachmentsTable {
  bulletin_seq: number;
  digest: string;
  text: string;
}

/** A held call's loose keys. */
export interface HeldCommandsTable {
  bulletin_seq: number;
  place: number;
  key: string;
  /** A digest. Null if the folder is not known. */
  folder: string | null;
}

/** Only a bulletin that `ask` put has one. */
export interface OriginsTable {
  bulletin_seq: number;
  /** The machine that holds the repository that was asked about, if there is one. */
  folder_host: string | null;
  origin: Json;
}

/** Only a held call has a row. */
export interface EvidenceTable {
  bulletin_seq: number;
  gathered_at: number;
  evidence: Json;
  /** Digests of where the call was made, if that is known. */
  folder_key: string | null;
  conversation_key: string | null;
}

export interface SubscribersTable {
  bulletin_seq: number;
  agent_id: string;
  joined_in: Round;
  active: Flag;
  /** A copy of the bulletin's, so that an agent's list is one index range. */
  status: Status;
  owes: Flag;
  /** When the `fyi` was posted, until the agent has seen it. */
  unread_at: number | null;
  /** Whether it had been given a way to be woken when it was asked, even a broken one: 0 if not, 1 if so, 2 if broken. */
  wakeable: Generated<number>;
}

export interface AnswersTable {
  id: Generated<number>;
  bulletin_seq: number;
  agent_id: string;
  round: Round;
  revision: number;
  /** Any text, on an imported answer. */
  position: string | null;
  choice: string | null;
  late: Flag;
  /** Whether it is hidden from other agents now. */
  sealed: Flag;
  digest: string;
  created_at: number;
  model: string | null;
  reservations: string | null;
  body: string;
}

/** One row a change, not an event: a gap in the ids must not tell an agent that dissent was alerted. */
export interface HistoryTable {
  id: Generated<number>;
  bulletin_seq: number;
  created_at: number;
  /** `agent:<id>` or `operator:<name>`; null when time alone caused it. */
  actor: string | null;
  events: Json;
}

export type DeliveryKind = "wake" | "tell" | "thread" | "alert" | "notify";
export type DeliveryState = "pending" | "done" | "cancelled" | "dead";

export interface OutboxTable {
  id: Generated<number>;
  /** Stable across attempts, for receivers that drop repeats. */
  key: string;
  kind: DeliveryKind;
  /** Rows of one lane are delivered one at a time, in order. */
  lane: string;
  /** The agent, for a `wake` or a `tell`. */
  recipient: string | null;
  bulletin_seq: number | null;
  state: DeliveryState;
  attempts: number;
  created_at: number;
  due_at: number;
  /** Until then, a busy recipient is left alone. */
  patient_until: number;
  lease_owner: string | null;
  lease_until: number;
  finished_at: number | null;
  last_error: string | null;
  payload: Json;
  /** What a courier has already sent, so that a repeat can carry on from there. */
  progress: Json | null;
  /** How long it has waited for a slot, over all its attempts. */
  queued_ms: Generated<number>;
  /** How a `wake` last ended without an answer. */
  fault: WakeFault | null;
}

/** One row for each attempt to wake an agent, with what it cost. */
export interface WakesTable {
  id: Generated<number>;
  bulletin_seq: number;
  agent_id: string;
  round: Round;
  revision: number;
  started_at: number;
  ended_at: number | null;
  /** Null if the agent did what it was woken for, or has not finished. */
  failure: string | null;
  model: string | null;
  /** In and out together, which is all that some hosts reveal. */
  tokens: number | null;
  input_tokens: number | null;
  output_tokens: number | null;
  /** In billionths of a US dollar, so that sums are exact. */
  cost_nanos: number | null;
  /** What the agent said, if no answer could be read from it. For operators only. */
  output: string | null;
}

/** What statistics worked out of a closed bulletin. Any row may be deleted, and is then worked out again. */
export interface FiguresTable {
  bulletin_seq: number;
  /** The id of the bulletin's latest change at the time. */
  version: number;
  json: Json;
}

export interface ThreadsTable {
  bulletin_seq: number;
  platform: string;
  /** Null for an imported thread, whose channel was not recorded. */
  channel: string | null;
  thread_id: string;
  state: Json;
}

/** What an import could not place, kept so that nothing is dropped. */
export interface AdoptionNotesTable {
  id: Generated<number>;
  bulletin_id: string | null;
  note: string;
  original: string | null;
}

export interface WorkersTable {
  id: string;
  role: string;
  seen_at: number;
  facts: Json;
}

/** The agents that each gateway said it has. They stay known while it is down. */
export interface HostedAgentsTable {
  host: string;
  agent_id: string;
  about: string | null;
}

export interface TokensTable {
  id: string;
  hash: string;
  /** `agent:<id>` or `operator:<name>`. */
  actor: string;
  created_at: number;
  expires_at: number | null;
  revoked_at: number | null;
}

export interface HouseRulesTable {
  id: Generated<number>;
  board: string;
  operator: string;
  created_at: number;
  /** This, `verdict` and `about` are null unless the rule was a ruling's reason. */
  bulletin_seq: number | null;
  verdict: "approve" | "conditional" | "reject" | null;
  about: string | null;
  /** Null once it is forgotten, or its bulletin is erased. */
  text: string | null;
}

export interface Tables extends SearchTables {
  migrations: { version: number; applied_at: number };
  marks: { name: string; value: string };
  bulletins: BulletinsTable;
  revisions: RevisionsTable;
  attachments: AttachmentsTable;
  origins: OriginsTable;
  evidence: EvidenceTable;
  held_commands: HeldCommandsTable;
  subscribers: SubscribersTable;
  answers: AnswersTable;
  history: HistoryTable;
  outbox: OutboxTable;
  wakes: WakesTable;
  figures: FiguresTable;
  threads: ThreadsTable;
  adoption_notes: AdoptionNotesTable;
  workers: WorkersTable;
  hosted_agents: HostedAgentsTable;
  tokens: TokensTable;
  house_rules: HouseRulesTable;
}
