import { type Static, Type } from "typebox";
import {
  AttachmentSchema,
  Names,
  Nullable,
  RoundSchema,
  Time,
  UnmeteredSchema,
  UsageSchema,
} from "./schemas.ts";

export const Count = Type.Integer();
const totals = {
  wakes: Count,
  tokens: Nullable(Type.Integer({ description: "Null if no host revealed any." })),
};
export const BillSchema = Type.Object({ ...totals, usage: UsageSchema, unmetered: UnmeteredSchema });
export const positions = { align: Count, partial: Count, oppose: Count, abstain: Count };

const StanceSchema = Type.Object({ position: Nullable(Type.String()), choice: Nullable(Type.String()) });
const MoveSchema = Type.Object({ agentId: Type.String(), from: StanceSchema, to: StanceSchema });

const TallySchema = Type.Object({
  round: RoundSchema,
  revision: Count,
  ...positions,
  choices: Type.Array(
    Type.Object({
      option: Type.String(),
      count: Count,
      partial: Type.Integer({ description: "How many of those were partial, and so no vote for it." }),
    }),
  ),
});

export const RecordSchema = Type.Object({
  revisions: Type.Array(
    Type.Object({
      revision: Count,
      topic: Type.String(),
      body: Type.String(),
      options: Names,
      attachments: Type.Array(AttachmentSchema),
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
  ...totals,
  models: Type.Array(Type.Object({ model: Type.String(), agents: Names })),
  modelNote: Nullable(
    Type.String({ description: "Set when every voter is known to have run on one model." }),
  ),
});

export type Bill = Static<typeof BillSchema>;
export type Stance = Static<typeof StanceSchema>;
export type Move = Static<typeof MoveSchema>;
export type RoundTally = Static<typeof TallySchema>;
/** What a bulletin's detail does not already say of how it was decided. */
export type DecisionRecord = Static<typeof RecordSchema>;
