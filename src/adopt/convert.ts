import { foldName, isAgentId } from "../config/groups.ts";
import { DEFAULT_BOARD } from "../config/settings.ts";
import { type Actor, type Bulletin, keyOf, POSITIONS, type Round, type Vote } from "../core/bulletin.ts";
import type { AnswerText } from "../core/events.ts";
import type { Policy } from "../core/policy.ts";
import { protocolOf, PROTOCOLS } from "../core/protocols/index.ts";
import { digestOf } from "../core/text-key.ts";
import { type AdoptionNote, type EarlierBulletin, noteOn, type Row } from "./earlier.ts";
import { parseTime } from "./time.ts";

export interface Adopted {
  bulletin: Bulletin;
  body: string;
  answers: { vote: Vote; statedPosition: string | null; text: AnswerText }[];
  /** Words that the rules do not know, which readers still get as they were stored. */
  imported: { protocol?: string; resolution?: string };
  threadId: string | null;
}

type Report = (note: string, original: unknown) => void;

/** The resolutions that the earlier plugin wrote. Any other was typed by hand, and must not gain today's meaning. */
const RESOLUTIONS = ["consensus", "majority", "stale", "manual"] as const;

const isOneOf = (known: readonly string[], value: string | null): boolean => known.includes(value ?? "");

function readTime(row: Row, column: string, fallbackMs: number, report: Report): number {
  const ms = parseTime(row[column]);
  if (ms !== null) return ms;
  report(
    `The time in ${column} cannot be read. ${new Date(fallbackMs).toISOString()} stands in for it.`,
    row,
  );
  return fallbackMs;
}

function convertRoster(names: string[], report: Report): string[] {
  if (names.length === 0) report("It has no subscribers.", names);
  for (const name of names) {
    if (!isAgentId(foldName(name))) report("A subscriber is no agent id, so it can never answer.", name);
    else if (name !== foldName(name)) report("A subscriber's id was put in lower case.", name);
  }
  return [...new Set(names.map(foldName))];
}

function convertAnswers(
  rows: Row[],
  roster: Set<string>,
  createdAtMs: number,
  report: Report,
): Adopted["answers"] {
  const answers = new Map<string, Adopted["answers"][number]>();
  for (const row of rows) {
    const round: Round = row.round === "critique" ? "critique" : "discussion";
    const key = { agentId: foldName(row.agent_id ?? ""), round, revision: 1 };
    if (answers.has(keyOf(key))) {
      report("An agent answered twice in one round. The second answer is kept in this note.", row);
      continue;
    }
    const { position = null, reservations = null } = row;
    const body = row.body ?? "";
    if (row.round !== round) report("An answer's round is unknown. It is kept as a response.", row);
    if (!roster.has(key.agentId))
      report("An answer is not from a subscriber. It is kept, and not counted.", row);
    if (!isOneOf(POSITIONS, position))
      report("An answer's position is unknown. It is kept, and is no `align`.", row);
    if (position === "partial" && !reservations) report("A `partial` answer has no reservations.", row);
    const vote: Vote = {
      ...key,
      position: POSITIONS.find((known) => known === position) ?? null,
      choice: null,
      late: false,
      sealed: false,
      digest: digestOf(position, null, body, reservations),
      atMs: readTime(row, "created_at", createdAtMs, report),
    };
    answers.set(keyOf(key), { vote, statedPosition: position, text: { body, reservations, model: null } });
  }
  return [...answers.values()].sort((a, b) => a.vote.atMs - b.vote.atMs);
}

function convertClosure(row: Row, lastActiveMs: number, report: Report): Bulletin["closure"] {
  const status = foldName(row.status ?? "open");
  const hasEnded = Boolean(row.closed_at ?? row.resolution);
  const closed = status === "closed" || (status !== "open" && hasEnded);
  if (!isOneOf(["open", "closed"], row.status ?? "open")) {
    report(`Its status is unknown. It is taken as ${closed ? "closed" : "open"}.`, row);
  } else if (!closed && hasEnded)
    report("It has a closing time or a resolution, but was open and stays so.", row);
  if (!closed) return null;

  if (!row.resolution) report("It was closed with no resolution, and is shown as `manual`.", row);
  else if (!isOneOf(RESOLUTIONS, row.resolution))
    report("Its resolution is unknown. It is kept, and is no approval.", row);
  const resolution = RESOLUTIONS.find((known) => known === row.resolution) ?? "manual";
  const atMs = readTime(row, "closed_at", lastActiveMs, report);
  return { resolution, choice: null, by: null, note: null, verdict: null, atMs };
}

export function convert(
  earlier: EarlierBulletin,
  policy: Policy,
  nowMs: number,
  notes: AdoptionNote[],
): Adopted {
  const { id, row } = earlier;
  const report: Report = (note, original) => notes.push(noteOn(id, note, original));
  const [topic, body, protocol] = [row.topic ?? "", row.body ?? "", row.protocol ?? "advisory"];
  if (!isOneOf(PROTOCOLS, protocol))
    report("Its protocol is unknown. It is kept, and runs as `advisory`.", protocol);

  const createdAtMs = readTime(row, "created_at", parseTime(/^blt-(\d{13})/.exec(id)?.[1]) ?? nowMs, report);
  const roster = convertRoster(earlier.subscribers, report);
  const answers = convertAnswers(earlier.answers, new Set(roster), createdAtMs, report);
  const closure = convertClosure(row, answers.at(-1)?.vote.atMs ?? createdAtMs, report);
  const opposed = answers.some(({ vote }) => vote.round === "critique" && vote.position === "oppose");
  if (closure?.resolution === "consensus" && opposed)
    report(
      "It closed as `consensus` although a critique opposes it. It stays approved, so look at it again.",
      row,
    );
  const mayCritique = closure !== null || "critique" in protocolOf({ protocol }).rounds;
  const round = row.round === "critique" && mayCritique ? "critique" : "discussion";
  if ((row.round ?? round) !== round)
    report("Its round is none that its protocol has. It is in `discussion`.", row);

  const poster: Actor = { kind: "operator", id: row.created_by ?? "bulletin-post" };
  const urgent = !isOneOf(["0", "false", ""], row.urgent ?? null);
  const waitingOn = protocolOf({ protocol }).asksForAnswers ? "subscribers" : "nobody";
  const bulletin: Bulletin = {
    id,
    board: DEFAULT_BOARD,
    protocol: PROTOCOLS.find((known) => known === protocol) ?? "advisory",
    poster,
    urgent,
    parentId: row.parent_id ?? null,
    parentHidden: false,
    depth: row.parent_id ? 1 : 0,
    closedNotify: row.closed_notify ?? null,
    createdAtMs,
    // A bulletin keeps the policy that it was posted under, and the earlier plugin hid nothing.
    policy: {
      ...policy,
      sealed: false,
      anonymous: false,
      roundTimeoutMs: urgent ? policy.urgentRoundTimeoutMs : policy.roundTimeoutMs,
    },
    expiresAtMs: null,
    topic,
    revisions: [{ options: [], digest: digestOf(topic, body, []), by: poster }],
    subscribers: roster.map((agentId) => ({ agentId, joinedIn: "discussion", active: true })),
    required: [],
    votes: answers.map(({ vote }) => vote),
    round,
    discussedRevision: round === "critique" ? 1 : null,
    roundOpen: closure === null,
    dissentAlerted: false,
    waitingOn: closure ? null : waitingOn,
    deadlineMs: null,
    escalation: null,
    closure,
    conditions: [],
  };
  const imported = {
    ...(protocol !== bulletin.protocol && { protocol }),
    ...(closure && row.resolution && row.resolution !== closure.resolution && { resolution: row.resolution }),
  };
  return { bulletin, body, answers, imported, threadId: row.thread_id ?? null };
}
