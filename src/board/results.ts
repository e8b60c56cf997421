import { type Static, Type } from "typebox";
import { DetailSchema, Names, Nullable, RoundSchema, SummarySchema, Time } from "../views/schemas.ts";

// What each `ok` result adds to `status` and `message`.

export const FullBulletinSchema = Type.Object({
  ...DetailSchema.properties,
  outcome: Nullable(Type.String()),
  version: Type.Integer({ description: "Rises with every change to the bulletin." }),
});
export type FullBulletin = Static<typeof FullBulletinSchema>;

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
  bulletins: Type.Array(Type.Union([FullBulletinSchema, SummarySchema])),
  nextCursor: Nullable(Type.String()),
  filter: Type.Optional(Type.String()),
  query: Type.Optional(Type.String()),
  content: Type.Optional(Type.String()),
});

export const WaitResult = Type.Object({ ...ListResult.properties, timedOut: Type.Boolean() });

export const ActResult = Type.Object({ bulletinId: Type.String() });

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

export const ResendResult = Type.Object({ resent: Type.Array(Type.Integer()) });

export const TimelineResult = Type.Object({
  bulletinId: Type.String(),
  changes: Type.Array(
    Type.Object({
      version: Type.Integer(),
      at: Time,
      by: Nullable(Type.String()),
      events: Type.Array(Type.Object({ type: Type.String(), text: Type.String() })),
    }),
  ),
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
    }),
  ),
  deliveries: Type.Array(DeliverySchema),
});
