import type { Policy } from "../core/policy.ts";
import type { OutsideAgent } from "./outside-agents.ts";

export const SETTINGS_FILE = "bulletin-config.json";
export const GROUPS_FILE = "agent-groups.json";
export const DEFAULT_BOARD = "general";
/** The group that `ask` puts a question to, unless it is told whom to ask. */
export const PANEL = "panel";

export const PLATFORMS = ["discord", "slack", "telegram", "signal", "imessage", "whatsapp"] as const;
export type Platform = (typeof PLATFORMS)[number];

export const WAKE_MODES = ["focused", "full"] as const;
export type WakeMode = (typeof WAKE_MODES)[number];

export type Env = Readonly<Record<string, string | undefined>>;

/** One board, with what it inherits from the top level already filled in. */
export interface BoardSettings {
  name: string;
  /** As typed, so it may name groups. Null means that the board is open to all. */
  members: string[] | null;
  /** As typed, so it may name groups. */
  required: string[];
  /** Set while an access key is in doubt. The board then has no members. For operators only. */
  closedBecause?: string;
  bulletinBoardChannel: string | null;
  escalationChannel: string | null;
  wakeMode: WakeMode;
  policy: Policy;
}

/** A rule that holds some tool calls until its subscribers agree. */
export const RISKS = ["git", "files", "data", "infra", "publish"] as const;

export type Risk = (typeof RISKS)[number];

export interface Guard {
  name: string;
  /** In lower case. A `*` stands for anything. */
  tools: string[];
  /** With neither risks nor patterns to match, every call of the tools is held. */
  risks: Risk[];
  match: string[];
  except: string[];
  /** The agents whose calls are held, with groups expanded. Null means every agent. */
  agents: string[] | null;
  /** As typed, so it may name groups. */
  subscribers: string[];
  board: string;
  urgent: boolean;
  /** Whether reviewers are shown the request and the trail. */
  conversation: boolean;
  validForMs: number;
}

export interface Settings {
  platform: Platform;
  botToken: string | null;
  accountId: string | null;
  serverId: string | null;
  gatewayToken: string | null;
  apiBaseUrl: string | null;
  database: string | null;
  bulletinBoardChannel: string | null;
  escalationChannel: string | null;
  operators: string[];
  announceClosures: boolean;
  /** Paths from an OpenClaw agent's workspace. */
  wakeFiles: readonly string[];
  maxPostsPerHour: number;
  maxWakesPerDay: number;
  /** In US dollars. */
  maxCostPerDay: number | null;
  /** By lower-case name. Always has `general`. */
  boards: ReadonlyMap<string, BoardSettings>;
  /** By lower-case id. */
  agents: ReadonlyMap<string, OutsideAgent>;
  /** By lower-case name. */
  groups: ReadonlyMap<string, string[]>;
  guards: Guard[];
  /** Every secret value, for `redact`. */
  secrets: string[];
  warnings: string[];
  /** Those of the warnings that are about a credential whose `${NAME}` is not set. */
  unsetWarnings: string[];
}

/** Why each board that is closed to agents is so. */
export const listClosures = ({ boards }: Pick<Settings, "boards">): string[] =>
  [...boards.values()].flatMap(({ closedBecause }) => closedBecause ?? []);
