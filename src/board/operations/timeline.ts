import { describeEvent } from "../../account/entries.ts";
import { plural } from "../../account/phrases.ts";
import { requireBulletin } from "../access/visibility.ts";
import { defineOperation } from "../operation.ts";
import { loadChanges } from "../../store/history.ts";
import { loadBulletin } from "../../store/load-bulletins.ts";
import { listBulletinDeliveries } from "../../store/outbox/inspect.ts";
import { loadWakes } from "../../store/wakes.ts";
import { timeOf } from "../../views/summary.ts";
import { wakeOf } from "../../views/wake.ts";
import { bulletinId } from "./common-fields.ts";
import { deliveryOf } from "./outbox.ts";

export const timeline = defineOperation({
  description: "Everything that happened to one bulletin: its changes, wakes and deliveries.",
  access: "operator",
  readOnly: true,
  fields: { bulletinId },
  resultSchema: async () => (await import("./results.ts")).TimelineResult,
  run: ({ board }, args) =>
    board.store.read(async (tx) => {
      const seq = await requireBulletin(tx, args.bulletinId, null);
      const { id } = (await loadBulletin(tx, seq)).bulletin;
      const changes = (await loadChanges(tx, seq)).map((change) => ({
        version: change.id,
        at: timeOf(change.atMs),
        by: change.actor && change.actor.id,
        events: change.events.map((event) => ({ type: event.type, text: describeEvent(event) })),
      }));
      const wakes = (await loadWakes(tx, seq)).map(wakeOf);
      const deliveries = (await listBulletinDeliveries(tx, seq)).map(deliveryOf);
      const message = `${id} has had ${plural(changes.length, "change")} and ${plural(wakes.length, "wake")}.`;
      return { message, bulletinId: id, changes, wakes, deliveries };
    }),
});
