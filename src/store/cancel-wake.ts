import type { Tx } from "./store.ts";

/** Takes a wake that a rate limit turned away off the bill, where it would use up the day's cap. */
export async function cancelWake({ db }: Tx, id: number): Promise<void> {
  await db.deleteFrom("wakes").where("id", "=", id).execute();
}
