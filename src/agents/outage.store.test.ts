import { dirname } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { sqlitePath } from "../board/open/open-store.ts";
import { runWorker } from "../delivery/run-worker.ts";
import { couriersFor } from "../delivery/wake-courier.ts";
import { outsideWakers } from "./outside.ts";
import { receiver, SECRET } from "../../test/support/access.ts";
import { databaseFor, ENGINE, tempDir, testBoard } from "../../test/support/board.ts";
import { mountSmallDisk, NEEDS_MOUNT } from "../../test/support/faults/small-disk.ts";
import { startRelay } from "../../test/support/postgres/relay.ts";

/** A real way to take this engine's store away. Null where a disk cannot be mounted. */
async function prepareOutage(home) {
  if (ENGINE === "postgres") {
    const { url, goDown, comeUp } = await startRelay(databaseFor(home));
    return { begin: goDown, end: comeUp, database: url };
  }
  const disk = mountSmallDisk(dirname(sqlitePath(home)));
  if (disk) onTestFinished(disk.unmount);
  return disk && { begin: disk.fill, end: disk.free };
}

it("saves an answer that arrives while the store is away, and does not ask again", async ({ skip }) => {
  const home = tempDir();
  const outage = await prepareOutage(home);
  if (!outage) return skip(NEEDS_MOUNT);
  let refused = 0;
  const { url, requests } = await receiver((_, response) => {
    outage.begin();
    response.end(JSON.stringify({ position: "oppose", response: "It loses data." }));
  });
  const agents = { lead: {}, ada: { webhook: url, secret: SECRET } };
  const t = testBoard({ home, settings: { agents, database: outage.database } });
  const bulletinId = await t.post({ subscribers: ["ada"], protocol: "majority" });
  for (const name of ["read", "write"]) {
    const transact = t.board.store[name];
    t.board.store[name] = (work) => transact(work).catch((error) => ((refused += 1), Promise.reject(error)));
  }
  const couriers = couriersFor(t.board, ...outsideWakers(t.board, {}));
  const worker = runWorker({ board: t.board, role: "test", couriers, warn: () => {} });
  onTestFinished(() => worker.stop());

  await vi.waitUntil(() => refused >= 6, 30_000);
  outage.end();
  await expect.poll(async () => (await t.show(bulletinId)).resolution, { timeout: 30_000 }).toBe("rejected");
  expect(requests).toHaveLength(1);
});
