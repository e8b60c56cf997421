import { randomUUID } from "node:crypto";
import { sql } from "kysely";
import type { Tx } from "../store.ts";
import type { DeliveryContent, Payloads } from "./delivery.ts";

export type NewDelivery = DeliveryContent & {
  lane: string;
  bulletinSeq: number | null;
  recipient?: string;
  /** A second row with the same key is dropped. Random unless given. */
  key?: string;
  patientUntilMs?: number;
};

const toRow = ({ nowMs }: Tx, delivery: NewDelivery) => ({
  key: delivery.key ?? randomUUID(),
  kind: delivery.kind,
  lane: delivery.lane,
  recipient: delivery.recipient ?? null,
  bulletin_seq: delivery.bulletinSeq,
  state: "pending" as const,
  attempts: 0,
  created_at: nowMs,
  due_at: nowMs,
  patient_until: delivery.patientUntilMs ?? 0,
  lease_until: 0,
  payload: JSON.stringify(delivery.payload),
});

const alerting = new WeakSet<Tx>();

/** Whether this transaction has queued a message for a channel, outside any thread. */
export const hasQueuedAlert = (tx: Tx): boolean => alerting.has(tx);

export async function enqueue(tx: Tx, deliveries: NewDelivery[]): Promise<void> {
  if (deliveries.length === 0) return;
  if (deliveries.some(({ kind }) => kind === "alert" || kind === "notify")) {
    // These lanes are shared by bulletins, and their rows must become visible in order.
    await tx.lock("history");
    alerting.add(tx);
  }
  await tx.db
    .insertInto("outbox")
    .values(deliveries.map((delivery) => toRow(tx, delivery)))
    .onConflict((conflict) => conflict.column("key").doNothing())
    .execute();
}

export const wakeKey = (seq: number, { round, revision }: Payloads["wake"], agentId: string): string =>
  `wake/${seq}/${round}/${revision}/${agentId}`;

export interface WakeOrder {
  bulletinSeq: number;
  stage: Payloads["wake"];
  agentIds: string[];
  patientUntilMs: number;
  /** Whether attempts already spent on this round and revision are forgotten. */
  afresh: boolean;
}

/** There is one row a subscriber, round and revision, so its `attempts` is what `maxWakes` bounds. */
export async function enqueueWakes(tx: Tx, order: WakeOrder): Promise<void> {
  const { bulletinSeq, stage, agentIds, patientUntilMs, afresh } = order;
  const rows = agentIds.map((recipient) => {
    const key = wakeKey(bulletinSeq, stage, recipient);
    return toRow(tx, {
      kind: "wake",
      payload: stage,
      key,
      lane: key,
      bulletinSeq,
      recipient,
      patientUntilMs,
    });
  });
  const revived = {
    state: "pending" as const,
    due_at: tx.nowMs,
    patient_until: patientUntilMs,
    finished_at: null,
  };
  await tx.db
    .insertInto("outbox")
    .values(rows)
    .onConflict((conflict) =>
      afresh
        ? conflict.column("key").doUpdateSet({ ...revived, attempts: 0, fault: null })
        : conflict.column("key").doUpdateSet(revived).where("outbox.state", "=", "cancelled"),
    )
    .execute();
}

export async function cancelWakes({ db, nowMs }: Tx, seq: number, agentIds: string[] | "all"): Promise<void> {
  const all = db
    .updateTable("outbox")
    .set({ state: "cancelled", finished_at: nowMs })
    .where("bulletin_seq", "=", seq)
    .where("kind", "=", "wake")
    .where("state", "in", ["pending", "dead"]);
  await (agentIds === "all" ? all : all.where("recipient", "in", agentIds)).execute();
}

const pendingWakes = ({ db }: Tx, seq: number) =>
  db
    .updateTable("outbox")
    .where("bulletin_seq", "=", seq)
    .where("kind", "=", "wake")
    .where("state", "=", "pending");

export async function cancelPendingWakes(tx: Tx, seq: number): Promise<void> {
  await pendingWakes(tx, seq).set({ state: "cancelled", finished_at: tx.nowMs }).execute();
}

/** A reopened round gets a full new deadline, so time queued earlier must not extend it. */
export async function forgetQueuedTime(tx: Tx, seq: number): Promise<void> {
  const dueAt = sql<number>`case when due_at > ${tx.nowMs} then due_at else ${tx.nowMs} end`;
  await pendingWakes(tx, seq).set({ queued_ms: 0, due_at: dueAt }).execute();
}
