import { describeEvent } from "../../account/entries.ts";
import { summaryOf } from "../../account/views/summary.ts";
import { plural } from "../../account/phrases.ts";
import { readVisibleSummaries, requireBulletin } from "../access/visibility.ts";
import { defineOperation } from "../operation.ts";
import type { RecordedEvent } from "../../core/events.ts";
import { loadChanges } from "../../store/history.ts";
import { loadBulletin } from "../../store/load-bulletins.ts";
import { listBulletinDeliveries } from "../../store/outbox/inspect.ts";
import { loadWakes } from "../../store/wakes.ts";
import { timeOf } from "../../account/views/summary.ts";
import { wakeOf } from "../../account/views/wake.ts";
import { bulletinId } from "./common-fields.ts";
import { deliveryOf } from "./outbox.ts";
import { BulletinError } from "../../common/errors.ts";
import { isWithheld } from "../../core/visibility.ts";
import { readerOf } from "../board.ts";

/** What ties an event to the texts in the bulletin's detail, and the words that came with it. */
function listParticulars(event: RecordedEvent) {
  switch (event.type) {
    case "answered": {
      const { agentId, round, revision, position } = event.vote;
      return { answer: { agentId, round, revision, position } };
    }
    case "amended":
      return { revision: event.revision };
    case "closed":
      return event.closure.note ? { note: event.closure.note } : {};
    default:
      return "note" in event ? { note: event.note } : {};
  }
}

export const timeline = defineOperation({
  description: "Everything that happened to one bulletin: its changes, wakes and deliveries.",
  access: "operator",
  readOnly: true,
  fields: { bulletinId },
  resultSchema: async () => (await import("./results.ts")).TimelineResult,
  run: (context, args) =>
    context.board.store.read(async (tx) => {
      const seq = await requireBulletin(tx, args.bulletinId, null);
      const stored = await loadBulletin(tx, seq);
      const { bulletin, relatedIds } = stored;
      const summary = summaryOf(stored, context.caller.actor);
      const { id } = bulletin;
      if (isWithheld(bulletin, readerOf(context.caller)))
        throw new BulletinError(
          "forbidden",
          `The history of ${id} may quote a held call's evidence. Read it in your own terminal or on the dashboard.`,
        );
      const changes = (await loadChanges(tx, seq)).map((change) => ({
        version: change.id,
        at: timeOf(change.atMs),
        by: change.actor && change.actor.id,
        events: change.events.map((event) => ({
          type: event.type,
          text: describeEvent(event, null, summary).line,
          ...listParticulars(event),
        })),
      }));
      const wakes = (await loadWakes(tx, seq)).map(wakeOf);
      const deliveries = (await listBulletinDeliveries(tx, seq)).map(deliveryOf);
      const message = `${id} has had ${plural(changes.length, "change")} and ${plural(wakes.length, "wake")}.`;
      const related = await readVisibleSummaries(tx, relatedIds, context);
      return { message, bulletinId: id, changes, related, wakes, deliveries };
    }),
});
