import { listDeliveries } from "../store/outbox/inspect.ts";
import { listLiveWorkers } from "../store/workers.ts";
import type { Session } from "./session.ts";

/** Says so if something is queued and no process is there to deliver it. */
export async function noteUndelivered({ board, note, remote }: Session): Promise<void> {
  if (remote) return;
  await board.finishSending();
  const stranded = await board.store.read(
    async (tx) =>
      (await listLiveWorkers(tx)).length === 0 && (await listDeliveries(tx, "pending", 1)).length > 0,
  );
  if (stranded) note('No gateway or "bulletin serve" is running, so what is still queued waits for one.');
}
