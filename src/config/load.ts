import { join } from "node:path";
import { normalize } from "../core/normalize.ts";
import { DEFAULT_POLICY } from "../core/policy.ts";
import { type Doubt, findDoubts } from "./access-keys.ts";
import { AGENT_ID_RULE, expandNames, findCycle, foldName, type Groups, isAgentId } from "./groups.ts";
import { listGuards } from "./guards.ts";
import {
  type Access,
  BOARD_ENTRY_KEYS,
  type BoardEntry,
  DEFAULTS,
  INHERITED_KEYS,
  MAILROOM_KEYS,
} from "./keys.ts";
import { fields, foldKey, named, type ValuesOf } from "./objects.ts";
import { inside, type Place, quote, type Reading, warn } from "./place.ts";
import { isRecord, isRemark, readJson5 } from "./read-file.ts";
import { createLookup, referenceFiles } from "./references.ts";
import {
  type BoardSettings,
  DEFAULT_BOARD,
  type Env,
  GROUPS_FILE,
  listClosures,
  type Settings,
  SETTINGS_FILE,
} from "./settings.ts";
import { listOf, text } from "./values.ts";

type Inherited = ValuesOf<typeof INHERITED_KEYS>;

const TOP_LEVEL_KEYS = { ...MAILROOM_KEYS, ...INHERITED_KEYS };
const readTopLevel = fields(TOP_LEVEL_KEYS);

function readContent(place: Place): unknown {
  const content = readJson5(place.file);
  return content === undefined ? {} : content;
}

function checkNames(names: readonly string[], groups: Groups, place: Place): void {
  for (const name of names) {
    if (foldName(name) === "*" || isAgentId(foldName(name)) || groups.has(foldName(name))) continue;
    const advice = `Put commas between names; an id has ${AGENT_ID_RULE}.`;
    warn(place, () => `${quote(name)} is neither an agent id nor a group. ${advice}`);
  }
}

export function readGroups(file: Place): Map<string, string[]> {
  const content = readContent(file);
  const entries = isRecord(content) ? Object.entries(content).filter(([key]) => !isRemark(key)) : [];
  const wrapper = entries.find(([key, value]) => foldKey(key) === "agentgroups" && isRecord(value));
  for (const [key] of wrapper ? entries : []) {
    if (key !== wrapper?.[0])
      warn(file, () => `${quote(key)} is ignored. If it is a group, move it into agentGroups.`);
  }
  const place = wrapper ? inside(file, wrapper[0]) : file;
  const groups = named(listOf(text))(wrapper ? wrapper[1] : content, place);
  for (const [name, members] of groups) checkNames(members, groups, inside(place, name));
  const cycle = findCycle(groups)?.map(quote);
  if (cycle) {
    const ring = (cycle.length > 8 ? [...cycle.slice(0, 6), "…", cycle[0]] : cycle).join(" → ");
    warn(place, () => `the groups ${ring} form a cycle, so each holds the agents of all. Remove one link.`);
  }
  return groups;
}

/** Bulletins are stored under this name, so full-width characters in it are kept as typed. */
const nameBoard = (typed: string): string =>
  foldName(typed) === DEFAULT_BOARD ? DEFAULT_BOARD : normalize(typed.trim(), "NFC").toLowerCase();

const namesIn = (access: Access | undefined): string[] | null =>
  access && "names" in access ? access.names : null;

/** Every board by its folded name, each with the first doubt that there is about its access. */
function gatherBoards(entries: ValuesOf<typeof MAILROOM_KEYS>["boards"], doubts: Doubt[]) {
  const boards = new Map<string, { typed: string; own: BoardEntry; problem?: string | undefined }>();
  boards.set(DEFAULT_BOARD, { typed: DEFAULT_BOARD, own: {} });
  for (const [name, entry] of entries ?? []) {
    if (!entry) continue;
    const unread = [entry.own.members, entry.own.required].find((each) => each && "problem" in each);
    boards.set(name, { ...entry, ...unread });
  }
  const strays = new Map<"members" | "required", string>();
  for (const { about, problem } of doubts) {
    if ("lacking" in about) strays.set(about.lacking, problem);
    else {
      const name = foldName(about.board);
      boards.set(name, { typed: about.board, own: {}, problem, ...boards.get(name) });
    }
  }
  for (const [key, problem] of strays)
    for (const board of boards.values()) if (!board.own[key]) board.problem ??= problem;
  return boards.values();
}

function mergeBoard(
  name: string,
  own: BoardEntry,
  top: Inherited,
  problem: string | undefined,
): BoardSettings {
  const merged = { ...top, ...own };
  // Agents read chat too, so a private board's threads must not land in the shared channel by default.
  const threads = problem || (own.members && name !== DEFAULT_BOARD) ? own : merged;
  return {
    name,
    members: problem ? [] : namesIn(own.members),
    required: problem ? [] : (namesIn(own.required) ?? []),
    ...(problem && { closedBecause: `${problem} Until then the board ${quote(name)} is closed to agents.` }),
    bulletinBoardChannel: threads.bulletinBoardChannel ?? null,
    escalationChannel: merged.escalationChannel ?? null,
    wakeMode: merged.wakeMode ?? DEFAULTS.wakeMode,
    policy: {
      dissentThreshold: merged.dissentThreshold ?? DEFAULT_POLICY.dissentThreshold,
      consensusPartialThreshold: merged.consensusPartialThreshold ?? DEFAULT_POLICY.consensusPartialThreshold,
      sealed: merged.sealed ?? DEFAULT_POLICY.sealed,
      anonymous: merged.anonymous ?? DEFAULT_POLICY.anonymous,
      roundTimeoutMs: merged.roundTimeout ?? DEFAULT_POLICY.roundTimeoutMs,
      urgentRoundTimeoutMs: merged.urgentRoundTimeout ?? DEFAULT_POLICY.urgentRoundTimeoutMs,
      escalationTimeoutMs: merged.escalationTimeout ?? DEFAULT_POLICY.escalationTimeoutMs,
      maxWakes: merged.maxWakes ?? DEFAULT_POLICY.maxWakes,
    },
  };
}

function checkBoard({ members, required }: BoardSettings, groups: Groups, place: Place): void {
  checkNames([...(members ?? []), ...required], groups, place);
  if (!members || required.length === 0) return;
  // The host's agents are not known here, so `*` stands for itself.
  const admitted = new Set(expandNames(members, groups, ["*"]));
  if (admitted.has("*")) return;
  for (const id of expandNames(required, groups, ["*"])) {
    if (admitted.has(id)) continue;
    warn(
      place,
      () => `${quote(id)} is required but is not a member, so it cannot answer. Add it to members.`,
    );
  }
}

/** Reads both files once. Throws `invalid_settings` at the first thing that has no single meaning. */
export function loadSettings(home: string, env: Env, stateDir: string): Settings {
  const lookup = createLookup(env, referenceFiles(home, stateDir));
  const reading: Reading = { lookup, secrets: new Set(), warnings: new Set(), unsetWarnings: new Set() };
  const place: Place = { reading, file: join(home, SETTINGS_FILE), keys: [] };
  const content = readContent(place);
  const top = readTopLevel(content, place);
  const doubts = findDoubts(content, place, { top: TOP_LEVEL_KEYS, board: BOARD_ENTRY_KEYS });
  const groups = readGroups({ ...place, file: join(home, GROUPS_FILE) });

  const boards = new Map<string, BoardSettings>();
  for (const { typed, own, problem } of gatherBoards(top.boards, doubts)) {
    const name = nameBoard(typed);
    const board = mergeBoard(name, own, top, problem);
    checkBoard(board, groups, inside(inside(place, "boards"), name));
    boards.set(name, board);
  }

  const botToken = top.botToken ?? (env.RELAY_BOT_TOKEN?.trim() || null);
  const gatewayToken = top.gatewayToken ?? (env.GATEWAY_AUTH_TOKEN?.trim() || null);
  for (const token of [botToken, gatewayToken]) if (token) reading.secrets.add(token);
  return {
    platform: top.platform ?? DEFAULTS.platform,
    botToken,
    accountId: top.accountId ?? null,
    serverId: top.serverId ?? null,
    gatewayToken,
    apiBaseUrl: top.apiBaseUrl ?? null,
    database: top.database ?? null,
    bulletinBoardChannel: top.bulletinBoardChannel ?? null,
    escalationChannel: top.escalationChannel ?? null,
    operators: top.operators ?? [],
    announceClosures: top.announceClosures ?? DEFAULTS.announceClosures,
    wakeFiles: top.wakeFiles ?? DEFAULTS.wakeFiles,
    maxPostsPerHour: top.maxPostsPerHour ?? DEFAULTS.maxPostsPerHour,
    maxWakesPerDay: top.maxWakesPerDay ?? DEFAULTS.maxWakesPerDay,
    maxCostPerDay: top.maxCostPerDay ?? null,
    boards,
    agents: top.agents ?? new Map(),
    groups,
    guards: listGuards(top.guards, groups),
    secrets: [...reading.secrets],
    warnings: [...listClosures({ boards }), ...reading.warnings],
    unsetWarnings: [...reading.unsetWarnings],
  };
}
