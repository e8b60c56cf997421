import { setImmediate as nextTurn } from "node:timers/promises";
import { sql } from "kysely";
import type { BulletinEvent } from "../core/events.ts";
import { loadBulletins, loadReadable, type Stored } from "../store/load-bulletins.ts";
import type { Store, Tx } from "../store/store.ts";
import { loadPassageTexts, notesOf } from "./passage-texts.ts";
import { encodeTerms, type Passage } from "./passage.ts";
import { IDS_PER_BULLETIN } from "../store/search-tables.ts";
import { isConfidential } from "../core/bulletin.ts";

// One step holds the event loop and the write lock, for about 20 ms at these sizes.
const STEP_BYTES = 60_000;
const STEP_PASSAGES = 500;
const STEP_BULLETINS = 25;

type Sized = Passage & { bytes: number };

/** Every text of these bulletins, by size alone. Questions come first, since precedent needs only them. */
async function listPassages({ db }: Tx, stored: Stored[]): Promise<Sized[]> {
  const seqs = stored.map(({ seq }) => seq);
  const revisions = await db
    .selectFrom("revisions")
    .select(["bulletin_seq as seq", "revision as source", sql<number>`octet_length(body)`.as("bytes")])
    .where("bulletin_seq", "in", seqs)
    .execute();
  const answers = await db
    .selectFrom("answers")
    .select(["bulletin_seq as seq", "id as source"])
    .select(sql<number>`octet_length(body) + coalesce(octet_length(reservations), 0)`.as("bytes"))
    .where("bulletin_seq", "in", seqs)
    .execute();
  // One index serves every reader, so it holds nothing that may quote a held call's evidence.
  const confidential = new Map(
    stored.flatMap(({ seq, bulletin }) => (isConfidential(bulletin) ? [[seq, bulletin] as const] : [])),
  );
  return [
    ...revisions.flatMap((row): Sized[] => [
      { ...row, kind: "topic", bytes: 0 },
      ...(confidential.get(row.seq)?.claim ? [] : [{ ...row, kind: "body" } as const]),
    ]),
    ...stored.flatMap(({ seq, bulletin }) =>
      notesOf(bulletin).flatMap((note, source): Sized[] =>
        note ? [{ seq, kind: "note", source, bytes: note.length }] : [],
      ),
    ),
    ...answers.filter(({ seq }) => !confidential.has(seq)).map((row): Sized => ({ ...row, kind: "answer" })),
  ];
}

const nameOf = ({ seq, kind, source }: Passage): string => `${seq} ${kind} ${source}`;

/** Indexes one step's worth of what these bulletins lack, and returns those that lack more. Lock them first. */
async function indexStep(tx: Tx, stored: Stored[]): Promise<Set<number>> {
  if (stored.length === 0) return new Set();
  const seqs = stored.map(({ seq }) => seq);
  const indexed = await tx.db
    .selectFrom("search_passages")
    .select(["bulletin_seq as seq", "kind", "source"])
    .where("bulletin_seq", "in", seqs)
    .execute();
  const known = new Set(indexed.map(nameOf));
  const missing = (await listPassages(tx, stored)).filter((passage) => !known.has(nameOf(passage)));

  const taken: Passage[] = [];
  let bytes = 0;
  for (const passage of missing) {
    if (bytes >= STEP_BYTES || taken.length === STEP_PASSAGES) break;
    bytes += passage.bytes;
    taken.push(passage);
  }

  const counts = new Map<number, number>();
  function nextId(seq: number): number {
    const count = counts.get(seq) ?? 0;
    counts.set(seq, count + 1);
    return seq * IDS_PER_BULLETIN + count;
  }
  for (const { seq } of indexed) nextId(seq);
  const texts = await loadPassageTexts(tx, taken, stored);
  const rows = taken
    .map(({ seq, kind, source }, at) => {
      return { id: nextId(seq), bulletin_seq: seq, kind, source, terms: encodeTerms(kind, texts[at] ?? "") };
    })
    // FTS5 starts a new segment whenever an id is lower than the last.
    .toSorted((a, b) => a.id - b.id);
  if (rows.length > 0) await tx.db.insertInto("search_passages").values(rows).execute();
  return new Set(missing.slice(taken.length).map(({ seq }) => seq));
}

/** Leaves a bulletin's new text for the next search to index. */
export async function indexLater({ db }: Tx, seq: number): Promise<void> {
  await db
    .insertInto("search_backlog")
    .values({ bulletin_seq: seq })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

const INDEXED_AT_ONCE: BulletinEvent["type"][] = [
  "posted",
  "amended",
  "closed",
  "condition_fulfilled",
  "approval_taken_back",
];

/** Call it once a change is saved, with the bulletin still locked. An answer costs one small row at most. */
export async function indexChange(tx: Tx, seq: number, events: Pick<BulletinEvent, "type">[]): Promise<void> {
  if (events.some(({ type }) => INDEXED_AT_ONCE.includes(type))) {
    if ((await indexStep(tx, await loadBulletins(tx, [seq]))).has(seq)) await indexLater(tx, seq);
    else await tx.db.deleteFrom("search_backlog").where("bulletin_seq", "=", seq).execute();
  } else if (events.some(({ type }) => type === "answered")) await indexLater(tx, seq);
}

async function backlogAfter({ db }: Tx, seq: number): Promise<number[]> {
  const rows = await db
    .selectFrom("search_backlog")
    .select("bulletin_seq")
    .where("bulletin_seq", ">", seq)
    .orderBy("bulletin_seq")
    .limit(STEP_BULLETINS)
    .execute();
  return rows.map((row) => row.bulletin_seq);
}

/** Indexes all that was waiting when it was called. It passes each bulletin once, so new answers cannot hold it up. */
export async function catchUpIndex(store: Store): Promise<void> {
  let seqs = await store.read((tx) => backlogAfter(tx, 0));
  while (seqs.length > 0) {
    const batch = seqs;
    seqs = await store.write(async (tx) => {
      for (const seq of batch) await tx.lock(`bulletin:${seq}`);
      // A damaged one stays in the backlog, to be indexed once it is repaired.
      const stored = (await loadReadable(tx, batch)).readable;
      const readable = stored.map(({ seq }) => seq);
      const unfinished = await indexStep(tx, stored);
      const done = readable.filter((seq) => !unfinished.has(seq));
      if (done.length > 0)
        await tx.db.deleteFrom("search_backlog").where("bulletin_seq", "in", done).execute();
      return backlogAfter(tx, unfinished.size > 0 ? Math.min(...unfinished) - 1 : Math.max(...batch));
    });
    await nextTurn();
  }
}
