import { type Static, Type } from "typebox";
import { DamagedSchema } from "../../reports/schemas.ts";
import { RecordSchema } from "../../account/views/record.ts";
import {
  DetailSchema,
  EvidenceSchema,
  MorningSchema,
  Names,
  Nullable,
  RoundSchema,
  SummarySchema,
  Time,
  UsageSchema,
} from "../../account/views/schemas.ts";

// What each `ok` result adds to `status` and `message`.

export const FullBulletinSchema = Type.Object({
  ...DetailSchema.properties,
  outcome: Nullable(Type.String()),
  record: RecordSchema,
  evidence: Type.Optional(EvidenceSchema),
  version: Type.Integer({ description: "Rises with every change to the bulletin." }),
});
export type FullBulletin = Static<typeof FullBulletinSchema>;

const HitSchema = Type.Object({
  ...SummarySchema.properties,
  snippet: Type.String(),
  match: Type.Object({
    in: Type.Enum(["topic", "body", "answer", "note"]),
    highlights: Type.Array(Type.Array(Type.Integer()), {
      description: "The start and end of each match in the snippet, in UTF-16 code units.",
    }),
  }),
});
export type Hit = Static<typeof HitSchema>;

export const PostResult = Type.Object({
  bulletinId: Type.String(),
  subscribers: Names,
  duplicate: Type.Boolean(),
  unreachable: Type.Array(Type.String(), { description: "Subscribers that nothing can wake." }),
  related: Type.Array(SummarySchema),
});

const answered = {
  bulletinId: Type.String(),
  position: Nullable(Type.String()),
  subscriberCount: Type.Integer(),
  counted: Type.Boolean(),
};
export const RespondResult = Type.Object({ ...answered, responseCount: Type.Integer() });
export const CritiqueResult = Type.Object({ ...answered, critiqueCount: Type.Integer() });

export const ListResult = Type.Object({
  count: Type.Integer(),
  bulletins: Type.Array(Type.Union([FullBulletinSchema, HitSchema, SummarySchema])),
  nextCursor: Nullable(Type.String()),
  filter: Type.Optional(Type.String()),
  query: Type.Optional(Type.String()),
  partial: Type.Optional(Type.Boolean({ description: "No bulletin holds every word; these hold most." })),
  content: Type.Optional(Type.String()),
  decided: Type.Optional(
    Type.Array(SummarySchema, {
      description: "For an operator: the latest to close since the start of yesterday.",
    }),
  ),
  morning: Type.Optional(MorningSchema),
  agents: Type.Optional(
    Type.Array(
      Type.Object({
        id: Type.String(),
        about: Nullable(Type.String()),
        reachable: Type.Boolean({ description: "The board has a way to wake it." }),
      }),
    ),
  ),
  groups: Type.Optional(Type.Record(Type.String(), Names)),
  damaged: DamagedSchema,
});

export const WaitResult = Type.Object({ ...ListResult.properties, timedOut: Type.Boolean() });

const warning = Type.Optional(Type.String({ description: "Who will not be reached for now, and why." }));

export const ActResult = Type.Object({
  bulletinId: Type.String(),
  changed: Type.Boolean({ description: "False if the act had no effect, as when it was already done." }),
  done: Type.String({ description: "What was done, or why nothing was, without the bulletin's state." }),
  claimId: Type.Optional(
    Type.String({ description: "The bulletin that asks a condition's raiser, if a fulfill made one." }),
  ),
  warning,
});

export const EraseResult = Type.Object({
  bulletinId: Type.String(),
  changed: Type.Boolean({ description: "False if it had been erased before." }),
  copies: Type.Array(Type.String(), {
    description: "The newest 20 other bulletins with the same question or attachment. They are not erased.",
  }),
});

export const HouseRuleSchema = Type.Object({
  id: Type.Integer(),
  board: Type.String(),
  text: Type.String(),
  by: Type.String({ description: "The operator who wrote it." }),
  createdAt: Time,
  ruling: Nullable(
    Type.Object({
      bulletinId: Type.String(),
      verdict: Type.Enum(["approve", "conditional", "reject"]),
      about: Type.String({ description: "The bulletin's topic, and any option that was approved." }),
    }),
  ),
});

export const HouseRulesResult = Type.Object({
  houseRules: Type.Array(HouseRuleSchema, { description: "Those listed, or the one written or ended." }),
});

export const PauseResult = Type.Object({ paused: Type.Boolean() });

export const DeliverySchema = Type.Object({
  id: Type.Integer(),
  kind: Type.Enum(["wake", "tell", "thread", "alert", "notify"]),
  state: Type.Enum(["pending", "done", "cancelled", "dead"]),
  recipient: Nullable(Type.String()),
  bulletinId: Nullable(Type.String()),
  attempts: Type.Integer(),
  createdAt: Time,
  dueAt: Time,
  error: Nullable(Type.String()),
});
export type DeliveryView = Static<typeof DeliverySchema>;

export const OutboxResult = Type.Object({
  paused: Type.Boolean(),
  workers: Type.Array(Type.String(), { description: "The role of each process that is delivering now." }),
  deadCount: Type.Integer(),
  pendingCount: Type.Integer(),
  dead: Type.Array(DeliverySchema),
  pending: Type.Array(DeliverySchema),
});

export const ResendResult = Type.Object({ resent: Type.Array(Type.Integer()), warning });

export const TimelineResult = Type.Object({
  bulletinId: Type.String(),
  changes: Type.Array(
    Type.Object({
      version: Type.Integer(),
      at: Time,
      by: Nullable(Type.String()),
      events: Type.Array(
        Type.Object({
          type: Type.String(),
          text: Type.String(),
          answer: Type.Optional(
            Type.Object({
              agentId: Type.String(),
              round: RoundSchema,
              revision: Type.Integer(),
              position: Nullable(Type.String()),
            }),
          ),
          revision: Type.Optional(Type.Integer({ description: "The one that an amendment made." })),
          note: Type.Optional(Type.String({ description: "The reason or note that was given with it." })),
        }),
      ),
    }),
  ),
  related: Type.Array(SummarySchema, { description: "Earlier bulletins on much the same question." }),
  wakes: Type.Array(
    Type.Object({
      agentId: Type.String(),
      round: RoundSchema,
      revision: Type.Integer(),
      startedAt: Time,
      endedAt: Nullable(Time),
      failure: Nullable(Type.String()),
      model: Nullable(Type.String()),
      tokens: Nullable(Type.Integer()),
      usage: UsageSchema,
      output: Nullable(
        Type.String({ description: "What the agent said, if no answer could be read from it." }),
      ),
    }),
  ),
  deliveries: Type.Array(DeliverySchema),
});

export const ExportedSchema = Type.Object({
  ...FullBulletinSchema.properties,
  policy: Type.Record(Type.String(), Type.Union([Type.Number(), Type.Boolean()])),
  required: Names,
  unsubscribed: Names,
  related: Names,
  audit: Nullable(
    Type.Object(
      {
        posterKind: Type.Enum(["agent", "operator"]),
        conversation: Nullable(Type.String()),
        closedNotify: Nullable(Type.String()),
        history: Type.Array(
          Type.Object({
            version: Type.Integer(),
            at: Time,
            actor: Nullable(Type.Object({ kind: Type.Enum(["agent", "operator"]), id: Type.String() })),
            events: Type.Array(Type.Object({ type: Type.String() })),
          }),
        ),
        wakes: TimelineResult.properties.wakes,
      },
      { description: "For operators only." },
    ),
  ),
});
export type Exported = Static<typeof ExportedSchema>;

export const ExportResult = Type.Object({
  count: Type.Integer(),
  bulletins: Type.Array(ExportedSchema),
  damaged: DamagedSchema,
  nextCursor: Nullable(Type.String()),
});
