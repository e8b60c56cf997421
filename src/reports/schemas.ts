import { type Static, Type } from "typebox";
import { BillSchema, Count, positions } from "../account/views/record.ts";
import { Nullable } from "../account/views/schemas.ts";

const bill = BillSchema.properties;
const Counts = Type.Record(Type.String(), Count);
const Rate = Nullable(Type.Number({ description: "From 0 to 1. Null when there is nothing to divide by." }));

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
  endedWithNoHuman: Type.Integer({
    description:
      "Bulletins that were answered and closed in time, never escalated, and on which no operator acted after the post.",
  }),
  neededHuman: Type.Integer({
    description:
      "Bulletins that have escalated, or closed after an operator acted. noHumanRate is out of both counts.",
  }),
  noHumanRate: Rate,
  changedByObjection: Type.Integer({
    description: "Bulletins that were amended after an objection or a reservation.",
  }),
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
  choseOption: Type.Integer({
    description: "How many of its aligns chose among options, and so show no agreement.",
  }),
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

export type Durations = Static<typeof DurationsSchema>;
export type OutcomeStatistics = Static<typeof OutcomesSchema>;
export type DayStatistics = Static<typeof DaySchema>;
export type AgentStatistics = Static<typeof AgentSchema>;
export type Statistics = Static<typeof StatisticsSchema>;
