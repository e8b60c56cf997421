import { type Static, Type } from "typebox";
import { Names, Nullable, RoundSchema, Time } from "../views/schemas.ts";

const Count = Type.Integer();
const Counts = Type.Record(Type.String(), Count);
const Rate = Nullable(Type.Number({ description: "From 0 to 1. Null when there is nothing to divide by." }));
const bill = {
  wakes: Count,
  tokens: Nullable(Type.Integer({ description: "Null if no host revealed any." })),
};
const positions = { align: Count, partial: Count, oppose: Count, abstain: Count };

const StanceSchema = Type.Object({ position: Nullable(Type.String()), choice: Nullable(Type.String()) });
const MoveSchema = Type.Object({ agentId: Type.String(), from: StanceSchema, to: StanceSchema });

const TallySchema = Type.Object({
  round: RoundSchema,
  revision: Count,
  ...positions,
  choices: Type.Array(Type.Object({ option: Type.String(), count: Count })),
});

export const RecordSchema = Type.Object({
  revisions: Type.Array(
    Type.Object({
      revision: Count,
      topic: Type.String(),
      body: Type.String(),
      options: Names,
      note: Nullable(Type.String()),
      by: Type.String(),
      at: Time,
    }),
  ),
  sealed: Type.Boolean({ description: "Whether the first answers were given without sight of the others." }),
  firstTally: Nullable(TallySchema),
  finalTally: Nullable(TallySchema),
  changedPosition: Type.Array(MoveSchema),
  durationMs: Nullable(Count),
  ...bill,
  models: Type.Array(Type.Object({ model: Type.String(), agents: Names })),
  modelNote: Nullable(
    Type.String({ description: "Set when every voter is known to have run on one model." }),
  ),
});

const DurationsSchema = Type.Object({ medianMs: Nullable(Count), p90Ms: Nullable(Count) });

const OutcomesSchema = Type.Object({
  posted: Count,
  open: Count,
  closed: Count,
  resolutions: Counts,
  timeToClose: DurationsSchema,
  escalated: Type.Integer({ description: "Bulletins that went to an operator at least once." }),
  escalationRate: Rate,
  escalationReasons: Counts,
});

const DaySchema = Type.Object({
  day: Type.String({ description: "YYYY-MM-DD, in UTC." }),
  posted: Count,
  ...bill,
});

const AgentSchema = Type.Object({
  agentId: Type.String(),
  asked: Type.Integer({
    description: "Rounds that it answered in time, or that ran out without its answer.",
  }),
  answered: Count,
  answerRate: Rate,
  delay: DurationsSchema,
  positions: Type.Object(positions),
  inMinority: Type.Integer({
    description: "Times that its response differed from a majority's, and it critiqued.",
  }),
  movedToMajority: Count,
  moveRate: Rate,
  ...bill,
});

export const DamagedSchema = Type.Optional(
  Type.Array(Type.String(), {
    description: "The ids of bulletins that were left out because they cannot be read.",
  }),
);

export const StatisticsSchema = Type.Object({
  total: Type.Object({ ...OutcomesSchema.properties, ...bill }),
  protocols: Type.Array(Type.Object({ protocol: Type.String(), ...OutcomesSchema.properties })),
  days: Type.Array(DaySchema),
  agents: Type.Array(AgentSchema),
  damaged: DamagedSchema,
});

export type Stance = Static<typeof StanceSchema>;
export type Move = Static<typeof MoveSchema>;
export type RoundTally = Static<typeof TallySchema>;
/** What a bulletin's detail does not already say of how it was decided. */
export type DecisionRecord = Static<typeof RecordSchema>;
export type Durations = Static<typeof DurationsSchema>;
export type OutcomeStatistics = Static<typeof OutcomesSchema>;
export type DayStatistics = Static<typeof DaySchema>;
export type AgentStatistics = Static<typeof AgentSchema>;
export type Statistics = Static<typeof StatisticsSchema>;
