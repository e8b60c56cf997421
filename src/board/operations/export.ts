import { nameDamaged } from "../../account/directory.ts";
import { plural } from "../../account/phrases.ts";
import { timeOf } from "../../account/views/summary.ts";
import { wakeOf } from "../../account/views/wake.ts";
import { computeStatistics } from "../../reports/statistics.ts";
import { keysInScope } from "../../search/keys.ts";
import { stepsOn } from "../../search/steps.ts";
import { findDamaged } from "../../store/damage.ts";
import { type Boards, findByIds } from "../../store/find-bulletins.ts";
import { loadChanges } from "../../store/history.ts";
import { type Damaged, damageError, loadBulletin, type Stored } from "../../store/load-bulletins.ts";
import type { Tx } from "../../store/store.ts";
import { loadWakes } from "../../store/wakes.ts";
import { requireBulletin, visibleBoards } from "../access/visibility.ts";
import { forPrograms, line } from "../arguments/fields.ts";
import { FILTERS, scopeOf } from "../arguments/filters.ts";
import { type Context, readerOf } from "../board.ts";
import { defineOperation } from "../operation.ts";
import { readCursor } from "../read/paging.ts";
import { readFullStored, withRecordedText } from "../read/read-full.ts";
import type { Exported } from "./results.ts";
import { readEvidence } from "../../account/views/evidence.ts";
import { isWithheld } from "../../core/visibility.ts";

export const stats = defineOperation({
  description: "Outcomes by protocol, wakes, tokens and cost by day, and how each agent answers.",
  access: "read",
  fields: FILTERS,
  resultSchema: async () => (await import("../../reports/schemas.ts")).StatisticsSchema,
  async run(context, filters) {
    const { damaged = [], ...statistics } = await computeStatistics(
      context.board.store,
      await scopeOf(context, filters),
    );
    const { posted, open, closed } = statistics.total;
    const message = `${plural(posted, "bulletin")}: ${open} open, ${closed} closed.`;
    return nameDamaged(
      { message, ...statistics },
      damaged.map((id) => ({ id })),
    );
  },
});

// A page ends at either of these, so that an export's memory does not depend on the board.
const PAGE_BULLETINS = 50;
const PAGE_CHARACTERS = 1_000_000;

/** History holds sealed positions, and wakes tell who is behind an alias. */
async function readAudit(tx: Tx, { seq, bulletin, conversation }: Stored): Promise<Exported["audit"]> {
  return {
    posterKind: bulletin.poster.kind,
    conversation,
    closedNotify: bulletin.closedNotify,
    history: (await loadChanges(tx, seq)).map(({ id, atMs, actor, events }) => {
      return { version: id, at: timeOf(atMs), actor, events };
    }),
    wakes: (await loadWakes(tx, seq)).map(wakeOf),
  };
}

async function readExported(tx: Tx, seq: number, boards: Boards, context: Context): Promise<Exported> {
  const stored = await loadBulletin(tx, seq);
  const { policy, required, subscribers } = stored.bulletin;
  const related = stored.relatedIds.length === 0 ? [] : await findByIds(tx, stored.relatedIds, boards);
  const reader = readerOf(context.caller);
  const mayAudit = reader.kind === "operator" && !isWithheld(stored.bulletin, reader);
  return {
    ...(await withRecordedText(tx, seq, await readFullStored(tx, stored, context))),
    ...(await readEvidence(tx, stored, reader)),
    policy: { ...policy },
    required,
    unsubscribed: subscribers.filter(({ active }) => !active).map(({ agentId }) => agentId),
    related: stored.relatedIds.filter((id) => related.some((found) => found.id === id)),
    audit: mayAudit ? await readAudit(tx, stored) : null,
  };
}

export const exportPage = defineOperation({
  description: "Bulletins with all that the caller may know of them, oldest first, a page at a time.",
  access: "read",
  fields: {
    bulletinId: forPrograms(line("Only this one.")),
    ...FILTERS,
    cursor: forPrograms(line("nextCursor from the page before.")),
  },
  resultSchema: async () => (await import("./results.ts")).ExportResult,
  async run(context, { bulletinId, cursor, ...filters }) {
    const step = stepsOn(context.board.store);
    const boards = await step((tx) => visibleBoards(tx, context));
    const [after = 0] = cursor ? readCursor(cursor, /^e(\d{1,15})$/) : [];
    const seqs =
      bulletinId === undefined
        ? await keysInScope(step, await scopeOf(context, filters), { after }, PAGE_BULLETINS + 1)
        : [await step((tx) => requireBulletin(tx, bulletinId, boards))];

    const bulletins: Exported[] = [];
    const damaged: Damaged[] = [];
    let characters = 0;
    for (const seq of seqs.slice(0, PAGE_BULLETINS)) {
      const bulletin = await step(
        async (tx) => (await findDamaged(tx, [seq]))[0] ?? readExported(tx, seq, boards, context),
      );
      if ("table" in bulletin) {
        if (bulletinId !== undefined) throw damageError(bulletin);
        damaged.push(bulletin);
        continue;
      }
      bulletins.push(bulletin);
      for (const { body } of [bulletin, ...bulletin.responses, ...bulletin.critiques])
        characters += body.length;
      for (const { size } of bulletin.record.revisions.flatMap((each) => each.attachments))
        characters += size;
      for (const { text } of bulletin.evidence?.parts ?? []) characters += text?.length ?? 0;
      if (characters >= PAGE_CHARACTERS) break;
    }
    const count = bulletins.length;
    const passed = count + damaged.length;
    const nextCursor = passed < seqs.length ? `e${seqs[passed - 1]}` : null;
    return nameDamaged({ message: `${plural(count, "bulletin")}.`, count, bulletins, nextCursor }, damaged);
  },
});
