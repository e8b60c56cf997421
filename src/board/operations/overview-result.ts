import { Type } from "typebox";
import { DamagedSchema } from "../../reports/schemas.ts";
import { DeliverySchema } from "./results.ts";
import { Names, Nullable, SummarySchema, Time } from "../../views/schemas.ts";

export const OverviewResult = Type.Object({
  now: Time,
  waitingCount: Type.Integer(),
  waiting: Type.Array(
    Type.Object({
      ...SummarySchema.properties,
      silent: Names,
      standingCount: Type.Integer(),
      excerpts: Type.Array(
        Type.Object({ agentId: Type.String(), position: Nullable(Type.String()), text: Type.String() }),
        {
          description: "How the first standing objections and reservations begin.",
        },
      ),
    }),
    { description: "Bulletins that wait on an operator, oldest first." },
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
  boards: Names,
  agents: Names,
  groups: Names,
  damaged: DamagedSchema,
  closedBoards: Type.Optional(
    Type.Array(Type.String(), { description: "Why each board that is closed to agents is so." }),
  ),
});
