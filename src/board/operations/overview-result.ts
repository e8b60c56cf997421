import { Type } from "typebox";
import { DamagedSchema } from "../../reports/schemas.ts";
import { DeliverySchema } from "./results.ts";
import {
  ConditionSchema,
  MorningSchema,
  Names,
  Nullable,
  SummarySchema,
  Time,
} from "../../account/views/schemas.ts";

const excerpts = (description: string) =>
  Type.Array(
    Type.Object({ agentId: Type.String(), position: Nullable(Type.String()), text: Type.String() }),
    { description },
  );

export const OverviewResult = Type.Object({
  now: Time,
  morning: MorningSchema,
  waitingCount: Type.Integer(),
  waiting: Type.Array(
    Type.Object({
      ...SummarySchema.properties,
      silent: Names,
      late: Type.Array(Type.String(), { description: "Those of the silent who answered too late to count." }),
      standingCount: Type.Integer(),
      excerpts: excerpts("How the first standing objections and reservations begin."),
    }),
    { description: "Bulletins that wait on an operator: the urgent first, then the oldest." },
  ),
  opposedLateCount: Type.Integer(),
  opposedLate: Type.Array(
    Type.Object({
      ...SummarySchema.properties,
      objectionCount: Type.Integer(),
      excerpts: excerpts("How the first late objections begin."),
    }),
    {
      description:
        "Bulletins that passed, met an objection in the last 7 days, and have had no follow-up since.",
    },
  ),
  conditionalCount: Type.Integer(),
  operatorConditionalCount: Type.Integer({
    description: "How many of those have one that only an operator can fulfil.",
  }),
  conditional: Type.Array(
    Type.Object({ ...SummarySchema.properties, conditions: Type.Array(ConditionSchema) }),
    {
      description:
        "Bulletins with open conditions, and how each of those begins. An operator's come first, then the newest.",
    },
  ),
  active: Type.Array(SummarySchema, { description: "The newest that wait on their subscribers or poster." }),
  unreachable: Type.Array(
    Type.Object({ agentId: Type.String(), owed: Type.Integer(), reason: Type.String() }),
  ),
  deadCount: Type.Integer(),
  dead: Type.Array(DeliverySchema),
  paused: Type.Boolean(),
  workers: Names,
  wakesToday: Type.Integer({ description: "In the last 24 hours." }),
  maxWakesPerDay: Type.Integer(),
  costToday: Nullable(Type.Number({ description: "The known cost of those wakes, in US dollars." })),
  unmeteredToday: Type.Integer({ description: "How many of them have no known cost." }),
  maxCostPerDay: Nullable(Type.Number()),
  boards: Names,
  agents: Names,
  groups: Names,
  damaged: DamagedSchema,
  closedBoards: Type.Optional(
    Type.Array(Type.String(), { description: "Why each board that is closed to agents is so." }),
  ),
});
