import { plural, sentences } from "../../account/phrases.ts";
import { flag, integer, list, shown } from "../arguments/fields.ts";
import { type Caller, type Context, readerOf } from "../board.ts";
import { describeUnwoken } from "../change/unwoken.ts";
import { defineOperation } from "../operation.ts";
import type { DeliveryView } from "./results.ts";
import { BulletinError } from "../../common/errors.ts";
import { findWakesAmong } from "../../store/attention.ts";
import { loadReadable } from "../../store/load-bulletins.ts";
import type { Tx } from "../../store/store.ts";
import { readMark } from "../../store/marks.ts";
import { countDeliveries, listDeliveries, type OutboxRow, resendDead } from "../../store/outbox/inspect.ts";
import { PAUSED_MARK } from "../../store/wakes.ts";
import { listLiveWorkers } from "../../store/workers.ts";
import { timeOf } from "../../account/views/summary.ts";
import { MAX_LIMIT } from "./common-fields.ts";
import { disclose } from "../../core/visibility.ts";
import { findByIds } from "../../store/find-bulletins.ts";

export const deliveryOf = ({ createdAtMs, dueAtMs, ...row }: OutboxRow): DeliveryView => ({
  ...row,
  createdAt: timeOf(createdAtMs),
  dueAt: timeOf(dueAtMs),
});

/** A failure can quote what a reviewer printed. */
export async function discloseFailures<Row extends Pick<OutboxRow, "bulletinId" | "error">>(
  tx: Tx,
  rows: Row[],
  caller: Caller,
): Promise<Row[]> {
  const ids = caller.isOverheard ? rows.flatMap(({ bulletinId }) => bulletinId ?? []) : [];
  const seqs = ids.length === 0 ? [] : (await findByIds(tx, ids, null)).map(({ seq }) => seq);
  const { readable } = await loadReadable(tx, seqs);
  return rows.map((row) => {
    const about = readable.find(({ bulletin }) => bulletin.id === row.bulletinId)?.bulletin;
    return about && row.error ? { ...row, error: disclose(about, readerOf(caller), row.error) } : row;
  });
}

export const viewDeliveries = async (
  tx: Tx,
  rows: OutboxRow[],
  { caller }: Context,
): Promise<DeliveryView[]> => (await discloseFailures(tx, rows, caller)).map(deliveryOf);

export const outbox = defineOperation({
  description: "List the wakes and messages that are waiting, and those that failed for good (dead letters).",
  access: "operator",
  readOnly: true,
  fields: { limit: integer("How many of each to list, oldest first. Default: 50.", MAX_LIMIT) },
  resultSchema: async () => (await import("./results.ts")).OutboxResult,
  run: (context, { limit = 50 }) =>
    context.board.store.read(async (tx) => {
      const deadCount = await countDeliveries(tx, "dead");
      const pendingCount = await countDeliveries(tx, "pending");
      return {
        message: `${plural(deadCount, "dead letter")}; ${pendingCount} waiting.`,
        paused: (await readMark(tx, PAUSED_MARK)) !== null,
        workers: (await listLiveWorkers(tx)).map(({ role }) => role),
        deadCount,
        pendingCount,
        dead: await viewDeliveries(tx, await listDeliveries(tx, "dead", limit), context),
        pending: await viewDeliveries(tx, await listDeliveries(tx, "pending", limit), context),
      };
    }),
});

/** Says what stands in the way of the rows that were just queued. Empty if nothing does. */
async function warnOfUnsent(tx: Tx, context: Context, resent: number[]): Promise<string> {
  const wakes = await findWakesAmong(tx, resent);
  const { readable } = await loadReadable(tx, [...wakes.keys()]);
  const asked = readable.map((stored) => ({ stored, agentIds: wakes.get(stored.seq) ?? [] }));
  const hasMessages = [...wakes.values()].flat().length < resent.length;
  return sentences(
    await describeUnwoken(tx, context, asked),
    hasMessages &&
      (await listLiveWorkers(tx)).length === 0 &&
      'No message will be sent until a gateway or "bulletin serve" runs.',
  );
}

export const resend = defineOperation({
  description: "Send dead letters again, once their cause is fixed.",
  access: "operator",
  fields: {
    ids: shown(list("The dead letters' numbers.", MAX_LIMIT, true), {
      positional: true,
      placeholder: "numbers",
    }),
    all: flag("Resend every dead letter."),
  },
  resultSchema: async () => (await import("./results.ts")).ResendResult,
  async run(context, { ids = [], all = false }) {
    if (!all && ids.length === 0) {
      throw new BulletinError(
        "missing_argument",
        "Name the dead letters to resend by number, or ask for all.",
      );
    }
    const numbers = ids.map((id) => integer("").read(id, "Each of ids"));
    const { resent, warning } = await context.board.store.write(async (tx) => {
      const revived = await resendDead(tx, all ? "all" : numbers);
      const unknown = all ? undefined : numbers.find((id) => !revived.includes(id));
      if (unknown === undefined)
        return { resent: revived, warning: await warnOfUnsent(tx, context, revived) };
      throw new BulletinError(
        "unknown_delivery",
        `Number ${unknown} is not a dead letter, so nothing was resent. List the outbox to see those that are.`,
      );
    });
    const queued =
      resent.length > 0
        ? `Queued ${plural(resent.length, "dead letter")} again.`
        : "Nothing changed: there is no dead letter.";
    return { message: sentences(queued, warning), resent, ...(warning && { warning }) };
  },
});
