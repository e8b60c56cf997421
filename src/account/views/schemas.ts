import { type Static, type TSchema, Type } from "typebox";
import { PROTOCOLS } from "../../core/protocols/index.ts";
import { CLAIM_STATUSES } from "../../core/bulletin.ts";
import { EVIDENCE_KINDS } from "../../core/evidence.ts";

// Import only types from here on a start-up path: loading typebox takes longer than a whole command.

export const Nullable = <Schema extends TSchema>(schema: Schema) => Type.Union([schema, Type.Null()]);
export const Time = Type.String({ description: "ISO 8601, in UTC." });
export const Names = Type.Array(Type.String());
export const RoundSchema = Type.Enum(["discussion", "critique"]);

export const AttachmentSchema = Type.Object({
  name: Type.String(),
  size: Type.Integer({ description: "In characters." }),
  digest: Type.String({ description: "Equal for equal texts." }),
  about: Type.Optional(Type.String({ description: "What it is, such as a diff's branch and commits." })),
  context: Type.Optional(Type.Boolean({ description: "Whether it only goes with the others." })),
  text: Type.Optional(Type.String({ description: "Only where it was asked for." })),
});

export const EvidenceSchema = Type.Object(
  {
    gatheredAt: Time,
    parts: Type.Array(
      Type.Object({
        kind: Type.Enum(EVIDENCE_KINDS, { description: "Only a `request` holds the user's own words." }),
        source: Type.String(),
        text: Nullable(Type.String()),
        gap: Type.Optional(Type.String({ description: "Why there is no text, or what was left out of it." })),
      }),
    ),
  },
  {
    description:
      "Only on a held call that is read by its id or exported, and only for its reviewers and operators.",
  },
);

export const SummarySchema = Type.Object({
  id: Type.String(),
  topic: Type.String(),
  status: Type.Enum(["open", "closed"]),
  protocol: Type.String({ description: `One of ${PROTOCOLS.join(", ")}, unless it was imported.` }),
  round: RoundSchema,
  urgent: Type.Boolean(),
  createdBy: Type.String(),
  createdAt: Time,
  closedAt: Nullable(Time),
  resolution: Nullable(Type.String()),
  subscribers: Names,
  responseCount: Type.Integer(),
  critiqueCount: Type.Integer(),
  board: Type.String(),
  waitingOn: Nullable(Type.Enum(["subscribers", "poster", "operator", "nobody"])),
  escalation: Nullable(Type.Object({ reason: Type.String(), at: Time })),
  approved: Nullable(Type.Boolean()),
  verdict: Type.Union([Type.Enum(["approve", "reject"]), Type.Null()], {
    description: "An operator's latest ruling.",
  }),
  options: Names,
  attachments: Type.Array(AttachmentSchema),
  choice: Nullable(Type.String()),
  deadline: Nullable(Time),
  expiresAt: Nullable(
    Type.String({
      description: "When its own timeout closes it as stale, if it is still open. ISO 8601, in UTC.",
    }),
  ),
  revision: Type.Integer(),
  parentId: Nullable(Type.String()),
  pending: Names,
  tally: Type.Union(
    [
      Type.Object({
        align: Type.Integer(),
        partial: Type.Integer(),
        oppose: Type.Integer(),
        abstain: Type.Integer(),
      }),
      Type.Null(),
    ],
    { description: "The latest round's counted positions. Null while they are sealed from the reader." },
  ),
  openConditions: Type.Integer(),
  erasedAt: Type.Optional(
    Type.String({ description: "When an operator erased its texts. ISO 8601, in UTC." }),
  ),
  takenBack: Type.Optional(
    Type.Object(
      { by: Type.String(), note: Type.String(), at: Time },
      { description: "Only if an operator rejected it after it had closed in favour." },
    ),
  ),
  claim: Type.Optional(
    Type.Object(
      { conditionId: Type.String(), onHeldCall: Type.Boolean() },
      { description: "Only on a claim that this condition of its parent is met." },
    ),
  ),
  heldCall: Type.Optional(
    Type.Object(
      {
        guards: Names,
        tool: Type.String(),
        cwd: Nullable(Type.String()),
        usedAt: Nullable(Time),
        usableUntil: Nullable(Time),
        stopped: Type.Optional(
          Type.Boolean({
            description: "True if it went stale or was withdrawn while its reviewers refused it.",
          }),
        ),
        lapsed: Type.Optional(Type.Boolean({ description: "True if its approval ended unused." })),
      },
      { description: "Only on a tool call that a guard holds. The body shows its arguments." },
    ),
  ),
});

export const AnswerSchema = Type.Object({
  agentId: Type.String({ description: "An alias, on another's response while the critique round is open." }),
  round: RoundSchema,
  position: Nullable(Type.String()),
  body: Type.String(),
  reservations: Nullable(Type.String()),
  timestamp: Nullable(Time),
  choice: Nullable(Type.String()),
  late: Type.Boolean(),
  replaced: Type.Optional(
    Type.Boolean({
      description: "True if its author gave a more cautious answer in time, which counts instead.",
    }),
  ),
  revision: Type.Integer(),
  model: Nullable(Type.String()),
  bulletinId: Type.Optional(
    Type.String({
      description: "Only on one that stands from another asking of the same question: where it was given.",
    }),
  ),
});

export const ConditionSchema = Type.Object({
  id: Type.String(),
  text: Type.String(),
  raisedBy: Type.String(),
  operatorOnly: Type.Boolean({ description: "An operator set it, so only an operator can fulfil it." }),
  status: Type.Enum(["open", "fulfilled"]),
  note: Nullable(Type.String()),
  fulfilledBy: Nullable(Type.String()),
  fulfilledAt: Nullable(Time),
  claim: Type.Optional(
    Type.Object(
      { id: Type.String(), status: Type.Enum(CLAIM_STATUSES) },
      { description: "The poster's latest claim that it is met, while it is open." },
    ),
  ),
});

export const UnheardSchema = Type.Object({
  agentId: Type.String(),
  cause: Type.Enum(["busy", "queued", "held", "failing", "working"]),
  why: Type.String({ description: "For a person. Only operators get the text of a failure." }),
});

export const AmendmentSchema = Type.Object({
  revision: Type.Integer(),
  by: Type.String(),
  note: Nullable(Type.String()),
  changes: Nullable(
    Type.String({ description: "The first lines removed and added, while a review is escalated." }),
  ),
});

export const UsageSchema = Type.Object(
  {
    inputTokens: Nullable(Type.Integer()),
    outputTokens: Nullable(Type.Integer()),
    cost: Nullable(Type.Number({ description: "In US dollars." })),
  },
  { description: "Null where nothing is known. A total is whole only if its count in `unmetered` is 0." },
);

export const UnmeteredSchema = Type.Object(
  { tokens: Type.Integer(), inputTokens: Type.Integer(), outputTokens: Type.Integer(), cost: Type.Integer() },
  { description: "How many wakes each total leaves out, because their figure is unknown or sealed." },
);

export const DetailSchema = Type.Object({
  ...SummarySchema.properties,
  body: Type.String(),
  responses: Type.Array(AnswerSchema),
  critiques: Type.Array(AnswerSchema),
  yourStatus: Type.Enum(["responded", "pending"]),
  conditions: Type.Array(ConditionSchema),
  notes: Type.Array(
    Type.Object({ by: Type.String(), text: Type.String(), revision: Type.Integer(), at: Time }),
    {
      description: "What was put to the subscribers each time that a review was contested, oldest first.",
    },
  ),
  amendments: Type.Array(AmendmentSchema, {
    description: "The revisions that changed the text, oldest first.",
  }),
  amendmentsLeft: Nullable(
    Type.Integer({ description: "The poster's. Null for an operator, who has no limit." }),
  ),
  posterKind: Type.Enum(["agent", "operator"]),
  acceptable: Type.Boolean({
    description: "It waits on its poster, and only reservations on one option stand.",
  }),
  standing: Type.Array(AnswerSchema, { description: "Standing objections, then standing reservations." }),
  silent: Type.Array(Type.String(), {
    description: "Subscribers with no counted answer in the latest round.",
  }),
  unheard: Type.Array(UnheardSchema, {
    description:
      "Why each silent subscriber that the board was meant to wake has not answered: now, or when the wait on it ended.",
  }),
  uncounted: Type.Array(Type.String(), {
    description:
      "Agents with a reply to the present text that could not be read or counted, whatever they said next.",
  }),
  sealedCount: Type.Integer({ description: "How many answers are sealed from the reader." }),
  usage: UsageSchema,
  unmetered: UnmeteredSchema,
  closedBy: Nullable(
    Type.Object({
      name: Type.String(),
      verdict: Nullable(Type.Enum(["approve", "reject"])),
      note: Nullable(Type.String()),
    }),
  ),
});

export type Usage = Static<typeof UsageSchema>;
export type AttachmentView = Static<typeof AttachmentSchema>;
export type EvidenceView = Static<typeof EvidenceSchema>;
export type Summary = Static<typeof SummarySchema>;
export type AnswerView = Static<typeof AnswerSchema>;
export type AmendmentView = Static<typeof AmendmentSchema>;
export type UnheardView = Static<typeof UnheardSchema>;
export type ConditionView = Static<typeof ConditionSchema>;
/** A bulletin with all the text that one reader may see. */
export type Detail = Static<typeof DetailSchema>;

const MorningEntrySchema = Type.Object({
  bulletinId: Nullable(Type.String()),
  subject: Type.String({ description: "How a bulletin's topic or a house rule begins." }),
  facts: Type.String({ description: "For a person." }),
  reason: Nullable(Type.String({ description: "How the reason that stopped it begins." })),
});
export type MorningEntry = Static<typeof MorningEntrySchema>;

const MorningPartSchema = Type.Object({
  count: Type.Integer(),
  entries: Type.Array(MorningEntrySchema, { description: "The latest few." }),
});

export const MorningSchema = Type.Object(
  {
    since: Time,
    needs: Type.Object({
      decisions: Type.Integer(),
      lateObjections: Type.Integer(),
      conditional: Type.Integer(),
      deadLetters: Type.Integer(),
    }),
    stopped: MorningPartSchema,
    letThrough: MorningPartSchema,
    other: MorningPartSchema,
    houseRules: MorningPartSchema,
    wakes: Type.Integer(),
    cost: Nullable(Type.Number({ description: "The known cost of those wakes, in US dollars." })),
    unmetered: Type.Integer({ description: "How many of them have no known cost." }),
    countedOnly: Nullable(
      Type.Integer({ description: "Set if only this many of those that closed are counted." }),
    ),
  },
  { description: "For an operator: the account of the time since the start of yesterday." },
);
export type Morning = Static<typeof MorningSchema>;
