import { BulletinError } from "../common/errors.ts";
import { DEFAULT_POLICY, MINUTE_MS, DAY_MS } from "../core/policy.ts";
import { isStrayAccessKey } from "./access-keys.ts";
import { AGENT_ID_RULE, isAgentId } from "./groups.ts";
import { guardEntries } from "./guards.ts";
import { NONE, key, fields, named, type ValuesOf } from "./objects.ts";
import { outsideAgent } from "./outside-agents.ts";
import { locate, type Place, refuse } from "./place.ts";
import { isRecord } from "./read-file.ts";
import { PLATFORMS, WAKE_MODES } from "./settings.ts";
import * as read from "./values.ts";

export const DEFAULTS = {
  platform: "discord",
  wakeMode: "focused",
  wakeFiles: ["IDENTITY.md", "SOUL.md", "AGENTS.md"],
  announceClosures: false,
  maxPostsPerHour: 30,
  maxWakesPerDay: 500,
} as const;

/** The names under an access key, or why they cannot be read. A fault closes that one board only. */
export type Access = { names: string[] } | { problem: string };

const access: read.Reader<Access> = (value, place) => {
  try {
    const names = value === null ? [] : read.listOf(read.text)(value, place);
    if (names.length > 0 || (Array.isArray(value) && value.length === 0)) return { names };
    return {
      problem: locate(place, "this is blank. List the names, write [] for nobody, or remove the key."),
    };
  } catch (error) {
    if (error instanceof BulletinError) return { problem: error.message };
    throw error;
  }
};

/** Keys that stand at the top level, and that a board may set for itself. */
export const INHERITED_KEYS = {
  bulletinBoardChannel: key(read.chatId, NONE, "The chat channel in which each bulletin gets a thread."),
  escalationChannel: key(read.chatId, NONE, "The chat channel for escalations, alerts and the daily digest."),
  wakeMode: key(
    read.oneOf(WAKE_MODES),
    DEFAULTS.wakeMode,
    "`focused` wakes an OpenClaw agent with its `wakeFiles`, the bulletin tools and read-only tools. `full` leaves the agent as it is.",
  ),
  sealed: key(read.flag, DEFAULT_POLICY.sealed, "Hide each answer from other agents until its round ends."),
  anonymous: key(
    read.flag,
    DEFAULT_POLICY.anonymous,
    "Show responses under aliases during the critique round.",
  ),
  dissentThreshold: key(
    read.count(1),
    DEFAULT_POLICY.dissentThreshold,
    "How many subscribers must oppose within a round before operators get an alert.",
  ),
  consensusPartialThreshold: key(
    read.share,
    DEFAULT_POLICY.consensusPartialThreshold,
    "The share of `partial` critiques at which a consensus escalates.",
  ),
  roundTimeout: key(
    read.duration,
    `${DEFAULT_POLICY.roundTimeoutMs / MINUTE_MS}m`,
    "How long a round lasts.",
  ),
  urgentRoundTimeout: key(
    read.duration,
    `${DEFAULT_POLICY.urgentRoundTimeoutMs / MINUTE_MS}m`,
    "How long a round of an urgent bulletin lasts.",
  ),
  escalationTimeout: key(
    read.duration,
    `${DEFAULT_POLICY.escalationTimeoutMs / DAY_MS}d`,
    "How long an escalation waits for an operator before it closes as `stale`.",
  ),
  maxWakes: key(
    read.count(1),
    DEFAULT_POLICY.maxWakes,
    "The most wakes for one subscriber, round and revision.",
  ),
};

export const BOARD_KEYS = {
  members: { ...key(access, "everyone", "The agents and groups that can see the board."), readsBlank: true },
  required: { ...key(access, NONE, "Agents and groups that are put on every roster."), readsBlank: true },
};

function checkAgentId(id: string, place: Place): void {
  if (!isAgentId(id)) throw refuse(place, `this is not an agent id. Use ${AGENT_ID_RULE}.`);
}

export const BOARD_ENTRY_KEYS = { ...BOARD_KEYS, ...INHERITED_KEYS };
export type BoardEntry = ValuesOf<typeof BOARD_ENTRY_KEYS>;

const boardFields = fields(BOARD_ENTRY_KEYS);

function boardEntry(value: unknown, place: Place): { typed: string; own: BoardEntry } | null {
  const typed = place.keys.at(-1) ?? "";
  if (isStrayAccessKey(typed, value)) return null;
  if (value === null || isRecord(value)) return { typed, own: boardFields(value ?? {}, place) };
  const problem = locate(place, "this must be an object. Write it as { members: […] }.");
  return { typed, own: { members: { problem } } };
}

const workspaceFiles: read.Reader<string[]> = (value, place) => {
  const names = read.listOf(read.text)(value, place);
  const outside = names.find((name) => /^([~/\\]|[a-z]:)|(^|[/\\])\.\.([/\\]|$)/i.test(name));
  if (outside === undefined) return names;
  throw refuse(
    place,
    `${outside} is not inside an agent's workspace. Give a path from there, such as AGENTS.md.`,
  );
};

/** Keys that stand only at the top level. */
export const MAILROOM_KEYS = {
  platform: key(
    read.oneOf(PLATFORMS),
    DEFAULTS.platform,
    `The chat platform: ${PLATFORMS.map((name) => `\`${name}\``).join(", ")}.`,
  ),
  botToken: key(
    read.credential,
    "$RELAY_BOT_TOKEN",
    "The bot's token on Discord, Slack or Telegram. Without one, messages go through OpenClaw's own channel.",
  ),
  accountId: key(read.chatId, NONE, "Which of OpenClaw's accounts on the platform sends, if it has several."),
  serverId: key(read.chatId, NONE, "The Discord server's id."),
  apiBaseUrl: key(
    read.url("https", "http"),
    NONE,
    "Another address for the platform's API: a proxy, or a self-hosted Telegram server.",
  ),
  operators: key(
    read.listOf(read.chatId),
    NONE,
    "Chat user ids that may act as operators. Escalations mention them.",
  ),
  announceClosures: key(
    read.flag,
    DEFAULTS.announceClosures,
    "Also send the escalation channel a line for each closure.",
  ),
  gatewayToken: key(read.credential, "$GATEWAY_AUTH_TOKEN", "The gateway's token, for wakes over HTTP."),
  wakeFiles: key(
    workspaceFiles,
    DEFAULTS.wakeFiles.join(", "),
    "The files of an OpenClaw agent's workspace that a focused wake shows it.",
  ),
  maxPostsPerHour: key(
    read.count(0),
    DEFAULTS.maxPostsPerHour,
    "The most bulletins that one agent may post in an hour.",
  ),
  maxWakesPerDay: key(
    read.count(0),
    DEFAULTS.maxWakesPerDay,
    "The most wakes in a day for the whole mailroom. Past it, wakes wait and operators get one alert.",
  ),
  maxCostPerDay: key(
    read.dollars("US dollars, such as 5 or 0.50"),
    NONE,
    "The most US dollars that a day's wakes may [cost](records.md#the-bill). Past it, wakes wait and operators get one alert.",
  ),
  database: key(
    read.url("postgres", "postgresql"),
    NONE,
    "A PostgreSQL URL. Without it, the board is the SQLite file `bulletins/bulletins.db` in the mailroom.",
  ),
  boards: key(named(boardEntry), NONE, "Boards by name. `general` needs no entry."),
  agents: key(named(outsideAgent, checkAgentId), NONE, "Agents outside OpenClaw, by id."),
  guards: key(
    guardEntries,
    NONE,
    "[Guards](guards.md) by name. Each holds some tool calls until the board agrees.",
  ),
};
