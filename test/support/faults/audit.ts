import { sql } from "kysely";
import { expect } from "vitest";
import { DEFAULT_POLICY } from "../../../src/core/policy.ts";

const ROUND_OF = { respond: "discussion", critique: "critique" };

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
}

export const readTables = (store) =>
  store.read(async ({ db, engine }) => {
    const tables = {};
    for (const table of ["bulletins", "revisions", "answers", "history", "outbox", "wakes"])
      tables[table] = await db.selectFrom(table).selectAll().execute();
    if (engine === "sqlite")
      expect((await sql`pragma integrity_check`.execute(db)).rows).toEqual([{ integrity_check: "ok" }]);
    return tables;
  });

export function expectNothingAcknowledgedLost(journal, { bulletins, revisions, answers }) {
  const ids = new Map(bulletins.map(({ seq, id }) => [seq, id]));
  const stored = new Set([
    ...revisions.map((row) => [ids.get(row.bulletin_seq), row.topic, row.body].join()),
    ...answers.map((row) =>
      [ids.get(row.bulletin_seq), row.agent_id, row.round, row.position, row.body].join(),
    ),
  ]);
  const keyOf = ({ name, bulletinId, agentId, args }) =>
    name === "post"
      ? [bulletinId, args.topic, args.body].join()
      : [bulletinId, agentId, ROUND_OF[name], args.position, args.response].join();
  expect(journal.filter((entry) => entry.type === "ok" && !stored.has(keyOf(entry)))).toEqual([]);
}

/** State, history and outbox rows commit together, so their counts agree whenever a writer dies. */
export function expectNoTornWrite({ bulletins, answers, history, outbox }) {
  const [answersOf, changesOf, rowsOf] = [answers, history, outbox].map((rows) =>
    groupBy(rows, (row) => row.bulletin_seq),
  );
  for (const { seq, id, status } of bulletins) {
    const changes = changesOf.get(seq) ?? [];
    const events = changes.flatMap((change) => JSON.parse(change.events));
    const count = (type) => events.filter((event) => event.type === type).length;
    const threadRows = rowsOf.get(seq).filter(({ kind }) => kind === "thread");
    expect([count("posted"), count("answered"), count("closed"), threadRows.length], id).toEqual([
      1,
      answersOf.get(seq)?.length ?? 0,
      status === "closed" ? 1 : 0,
      changes.length,
    ]);
  }
}

export function expectThreadsWholeAndInOrder(journal, { outbox }) {
  const sent = groupBy(
    journal.filter(({ type }) => type === "thread"),
    ({ lane }) => lane,
  );
  const queued = groupBy(
    outbox.filter(({ kind }) => kind === "thread"),
    ({ lane }) => lane,
  );
  for (const [lane, rows] of queued) {
    // A kill between sending and recording repeats that one message, and no earlier one.
    const ids = (sent.get(lane) ?? []).map(({ id }) => id).filter((id, at, all) => id !== all[at - 1]);
    expect(ids, lane).toEqual(rows.map(({ id }) => id).toSorted((a, b) => a - b));
  }
}

export function expectAllEndedAndTold(journal, { bulletins }) {
  const told = new Set(
    journal.filter(({ type }) => type === "told").map((each) => `${each.bulletinId} ${each.resolution}`),
  );
  const untold = bulletins.filter(
    ({ id, resolution }) => resolution === null || !told.has(`${id} ${resolution}`),
  );
  expect(untold.map(({ id, resolution }) => [id, resolution])).toEqual([]);
}

export function expectWakesBilledAndBounded(journal, { wakes }) {
  const woken = journal.filter(({ type }) => type === "wake");
  expect(wakes.length).toBeGreaterThanOrEqual(woken.length);
  const counts = [...groupBy(woken, ({ of }) => of).values()].map(({ length }) => length);
  expect(Math.max(...counts)).toBeLessThanOrEqual(DEFAULT_POLICY.maxWakes);
}
