import { sql } from "kysely";
import type { Tx } from "../store.ts";
import { PENDING } from "./claim.ts";

const pending = ({ db }: Tx) => db.selectFrom("outbox").where("state", "=", PENDING);

export const countFailingDeliveries = (tx: Tx) =>
  pending(tx)
    .where("kind", "!=", "wake")
    .where("last_error", "is not", null)
    .select(({ fn }) => ["kind", fn.countAll<number>().as("count"), fn.max("last_error").as("cause")])
    .groupBy("kind")
    .execute();

/** Rows that have been due since `longAgoMs`, and that no worker holds. */
export const findStuckDeliveries = (tx: Tx, longAgoMs: number) =>
  pending(tx)
    .where("due_at", "<", longAgoMs)
    .where("patient_until", "<", longAgoMs)
    .where("lease_until", "<", tx.nowMs)
    .select(["kind", "recipient"])
    .distinct()
    .orderBy("recipient")
    .execute();

/** Agents whose latest wake failed or went unanswered, and who still owe that answer. */
export function findFailedWakes({ db }: Tx) {
  const owedWakes = db
    .selectFrom("subscribers")
    .innerJoin("wakes", (join) =>
      join
        .onRef("wakes.bulletin_seq", "=", "subscribers.bulletin_seq")
        .onRef("wakes.agent_id", "=", "subscribers.agent_id"),
    )
    .where("owes", "=", sql.lit(1))
    .where("ended_at", "is not", null)
    .select(({ fn }) => fn.max("wakes.id").as("id"))
    .groupBy("wakes.agent_id");
  return db
    .selectFrom("wakes")
    .innerJoin("bulletins", "seq", "bulletin_seq")
    .select(["agent_id", "failure", "bulletins.id"])
    .where("wakes.id", "in", owedWakes)
    .where("failure", "is not", null)
    .orderBy("agent_id")
    .limit(20)
    .execute();
}
