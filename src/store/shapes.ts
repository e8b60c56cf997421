import { isRecord } from "../config/read-file.ts";
import { CLAIM_STATUSES, POSITIONS, RESOLUTIONS } from "../core/bulletin.ts";
import { PROTOCOLS } from "../core/protocols/index.ts";
import { EVIDENCE_KINDS } from "../core/evidence.ts";

// What stored values must look like. Every command reads some, and loading typebox would take longer than it does.

type Shape = (value: unknown) => boolean;

const text: Shape = (value) => typeof value === "string";
const flag: Shape = (value) => typeof value === "boolean";
const count: Shape = Number.isInteger;
const oneOf =
  (words: readonly unknown[]): Shape =>
  (value) =>
    words.includes(value);
const orNull =
  (shape: Shape): Shape =>
  (value) =>
    value === null || shape(value);
const list =
  (shape: Shape, least = 0): Shape =>
  (value) =>
    Array.isArray(value) && value.length >= least && value.every(shape);

function object(shapes: Record<string, Shape>): Shape {
  const fields = Object.entries(shapes);
  return (value) => isRecord(value) && fields.every(([key, shape]) => shape(value[key]));
}

/** Within what a `Date` can hold. */
export const isTime: Shape = (value) => typeof value === "number" && Math.abs(value) <= 8.64e15;
export const isBit: Shape = (value) => value === 0 || value === 1;
export const isRound = oneOf(["discussion", "critique"]);
export const isNames = list(text);

const actor = object({ kind: oneOf(["agent", "operator"]), id: text });
const answerKey = { agentId: text, round: isRound, revision: count };
const closure = {
  resolution: oneOf(RESOLUTIONS),
  choice: orNull(text),
  by: orNull(actor),
  note: orNull(text),
  verdict: oneOf(["approve", "reject", null]),
};
const conditions = list(
  object({
    id: text,
    source: (value) => object(answerKey)(value) || object({ operator: text, text })(value),
    fulfilled: orNull(object({ by: actor, note: text, atMs: isTime })),
    claim: (value) =>
      value === undefined || object({ id: text, status: oneOf(CLAIM_STATUSES), refusals: count })(value),
  }),
);
const policy = object({
  dissentThreshold: count,
  consensusPartialThreshold: Number.isFinite,
  sealed: flag,
  anonymous: flag,
  roundTimeoutMs: isTime,
  urgentRoundTimeoutMs: isTime,
  escalationTimeoutMs: isTime,
  maxWakes: count,
});

const grounds = object({ covers: orNull(text), requestMark: orNull(text), isWhole: flag });

export const isEvidence = object({
  parts: list(
    object({
      kind: oneOf(EVIDENCE_KINDS),
      source: text,
      text: orNull(text),
      gap: (value) => value === undefined || text(value),
    }),
  ),
  grounds,
  host: text,
  folder: orNull(text),
  source: text,
});

const heldCall = object({
  grounds: (value) => value === undefined || grounds(value),
  changes: (value) => value === undefined || count(value),
  key: text,
  commands: (value) => value === undefined || list(object({ key: text, folder: orNull(text) }))(value),
  otherBoards: (value) => value === undefined || isNames(value),
  guards: isNames,
  tool: text,
  cwd: orNull(text),
  validForMs: isTime,
  usedAtMs: orNull(isTime),
});

const attachments: Shape = (value) =>
  value === undefined || list(object({ name: text, size: count, digest: text, key: text }))(value);

const isReviewed = object({
  revision: count,
  start: (value) => value === undefined || object({ base: text, tip: orNull(text) })(value),
  files: list(list(text, 2)),
  changes: orNull(list(list(text, 2))),
});

export const isFollowers = list(object({ agentId: text, conversation: text }));

export const isOrigin = object({
  host: text,
  folder: orNull(text),
  seats: isNames,
  sources: object({ cwd: text, files: isNames, diff: orNull(text), excluded: isNames, input: flag }),
  reviewed: (value) => value === undefined || isReviewed(value),
});

export const isState = object({
  id: text,
  board: text,
  protocol: oneOf(PROTOCOLS),
  poster: actor,
  urgent: flag,
  parentId: orNull(text),
  parentHidden: flag,
  depth: count,
  closedNotify: orNull(text),
  createdAtMs: isTime,
  policy,
  expiresAtMs: orNull(isTime),
  topic: text,
  revisions: list(object({ options: isNames, attachments, digest: text, by: actor }), 1),
  required: isNames,
  round: isRound,
  discussedRevision: orNull(count),
  roundOpen: flag,
  dissentAlerted: flag,
  waitingOn: oneOf(["subscribers", "poster", "operator", "nobody", null]),
  deadlineMs: orNull(isTime),
  escalation: orNull(object({ reason: text, atMs: isTime })),
  closure: orNull(object({ ...closure, atMs: isTime })),
  conditions,
  erasedAtMs: (value) => value === undefined || isTime(value),
  returned: (value) => value === undefined || list(object(answerKey))(value),
  claim: (value) =>
    value === undefined ||
    object({ conditionId: text, note: text, refusals: count, onHeldCall: flag })(value),
  takenBack: (value) => value === undefined || object({ by: actor, note: text, atMs: isTime })(value),
  heldCall: (value) => value === undefined || heldCall(value),
  carried: (value) =>
    value === undefined ||
    list(object({ ...answerKey, bulletinId: text, isPrivate: flag, answered: count }))(value),
  notes: (value) =>
    value === undefined || list(object({ by: actor, text, revision: count, atMs: isTime }))(value),
});

const IMPORTED = new Map([
  ["protocol", text],
  ["resolution", text],
  ["subscribers", isNames],
]);

/** These fields are laid over a summary, so no other may pass. */
export const isImported = orNull(
  (value) => isRecord(value) && Object.entries(value).every(([key, each]) => IMPORTED.get(key)?.(each)),
);

const deadline = { deadlineMs: isTime };
const EVENTS = new Map<unknown, Shape>(
  Object.entries({
    answered: object({ vote: object({ ...answerKey, position: oneOf([...POSITIONS, null]) }) }),
    answer_returned: object({ to: object(answerKey) }),
    critique_opened: object(deadline),
    contested: object({ by: actor, note: text, revision: count, ...deadline }),
    round_reopened: object({ round: isRound, ...deadline }),
    clock_started: object(deadline),
    dissent_alerted: object({ round: isRound, opposers: isNames }),
    poster_asked: object(deadline),
    escalated: object({ reason: text, ...deadline }),
    subscribed: object({ agentIds: isNames }),
    unsubscribed: object({ agentIds: isNames }),
    amended: object({ revision: count, options: isNames, attachments, by: actor }),
    closed: object({ closure: object(closure), conditions }),
    claim_changed: object({ conditionId: text, claimId: text, status: oneOf(CLAIM_STATUSES) }),
    evidence_gathered: object({ grounds }),
    approval_taken_back: object({ by: actor, note: text }),
    condition_fulfilled: object({ conditionId: text, by: actor, note: text }),
  }),
);

export const isEvents = list(
  (event) => isRecord(event) && text(event.type) && (EVENTS.get(event.type)?.(event) ?? true),
);

/** The value of a JSON column, or undefined if it is not JSON of that shape. */
export function parseColumn<Value>(json: string, shape: Shape): Value | undefined {
  try {
    const value: unknown = JSON.parse(json);
    return shape(value) ? (value as Value) : undefined;
  } catch {
    // The parser's own message would quote the text, which the caller may have no right to see.
    return undefined;
  }
}
