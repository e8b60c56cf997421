import { sql } from "kysely";
import type { Actor } from "../core/bulletin.ts";
import type { Asking } from "../core/deliberation.ts";
import type { CommandKey } from "../core/question.ts";
import { encodeActor } from "./actors.ts";
import { loadReadable } from "./load-bulletins.ts";
import type { Tx } from "./store.ts";

/** Of each kind that `findAskings` reads. A job that repeats one text every minute must not slow its own posts. */
const MOST = 20;

const selectAskings = ({ db }: Tx) =>
  db
    .selectFrom("revisions")
    .innerJoin("bulletins", "seq", "revisions.bulletin_seq")
    .select(["seq", "revision", "revisions.created_at as atMs"])
    .orderBy("revisions.bulletin_seq", "desc")
    .orderBy("revision", "desc")
    .limit(MOST);

type Query = ReturnType<typeof selectAskings>;
type Row = Awaited<ReturnType<Query["execute"]>>[number];

/** Appending '' keeps the planner off this column's index, which would scan all of a poster's bulletins. */
const isBy = (poster: Actor) => sql<boolean>`poster || '' = ${encodeActor(poster)}`;
const WAS_RULED = sql<boolean>`(resolution || '' = 'manual' or state like '%"takenBack":%')`;
const MAY_BE_APPROVED = sql<boolean>`resolution || '' in ('consensus', 'majority', 'conditional')`;
const MET_DISSENT = sql<boolean>`exists (select 1 from answers
  where answers.bulletin_seq = seq and position in ('oppose', 'partial'))`;

/** The latest askings, and the latest of those that bind longest, so that no run of repeats can push a no out of sight. */
async function findRows(query: Query): Promise<Row[]> {
  const rows = await query.execute();
  if (rows.length < MOST) return rows;
  for (const kind of [WAS_RULED, MAY_BE_APPROVED, MET_DISSENT])
    rows.push(...(await query.where(kind).execute()));
  return rows;
}

/** Oldest first. */
async function loadAskings(tx: Tx, found: Row[]): Promise<Asking[]> {
  if (found.length === 0) return [];
  const rows = [...new Map(found.map((row) => [`${row.seq}/${row.revision}`, row])).values()];
  const seqs = [...new Set(rows.map(({ seq }) => seq))];
  const { readable } = await loadReadable(tx, seqs);
  const arrivals = await loadArrivals(tx, seqs);
  return rows
    .toSorted((a, b) => a.atMs - b.atMs || a.seq - b.seq || a.revision - b.revision)
    .flatMap(({ seq, revision, atMs }) => {
      const bulletin = readable.find((each) => each.seq === seq)?.bulletin;
      return bulletin ? [{ bulletin, revision, atMs, arrivals: arrivals.get(seq) ?? [] }] : [];
    });
}

/** The keys of each bulletin's answers, in the order of its votes. */
export async function loadArrivals({ db }: Tx, seqs: number[]): Promise<Map<number, number[]>> {
  const arrivals = new Map(seqs.map((seq): [number, number[]] => [seq, []]));
  const rows = await db
    .selectFrom("answers")
    .select(["bulletin_seq", "id"])
    .where("bulletin_seq", "in", seqs)
    .orderBy("id")
    .execute();
  for (const row of rows) arrivals.get(row.bulletin_seq)?.push(row.id);
  return arrivals;
}

const withKey = (tx: Tx, key: string): Query => selectAskings(tx).where("text_key", "=", key);

/** The revision that is being weighed, which is no earlier asking of itself. */
export type Present = { seq: number; revision: number } | null;

const loadOthers = (tx: Tx, rows: Row[], present: Present): Promise<Asking[]> =>
  loadAskings(
    tx,
    rows.filter(({ seq, revision }) => seq !== present?.seq || revision !== present.revision),
  );

/** The times that anyone put the text with this loose key. */
export const findAskings = async (tx: Tx, key: string, present: Present): Promise<Asking[]> =>
  loadOthers(tx, await findRows(withKey(tx, key)), present);

/**
 * The held calls that had this command in this folder. Where either folder is unknown, the agent's own count.
 * A call that an earlier release held has only its exact key.
 */
export async function findCommandAskings(
  tx: Tx,
  { key, folder }: CommandKey,
  call: { exactKey: string; poster: Actor },
  present: Present,
): Promise<Asking[]> {
  const own = isBy(call.poster);
  const sameFolder =
    folder === null ? own : sql<boolean>`(folder = ${folder} or (folder is null and ${own}))`;
  const commands = tx.db.selectFrom("held_commands").select("held_commands.bulletin_seq");
  const variants = selectAskings(tx)
    .innerJoin("held_commands", "held_commands.bulletin_seq", "seq")
    .where("held_commands.key", "=", key)
    .where(sameFolder);
  const older = withKey(tx, call.exactKey).where(({ not, exists }) =>
    not(exists(commands.where(sql<boolean>`held_commands.bulletin_seq = seq`))),
  );
  return loadOthers(tx, [...(await findRows(variants as Query)), ...(await findRows(older))], present);
}

/** The latest times that `poster` made the held call with this exact key. */
export const findAskingsBy = async (tx: Tx, exactKey: string, poster: Actor): Promise<Asking[]> =>
  loadAskings(tx, await withKey(tx, exactKey).where(isBy(poster)).execute());

/** The latest bulletins that had this text and were settled by an operator. */
export const findRuledAskings = async (tx: Tx, key: string): Promise<Asking[]> =>
  loadAskings(tx, await withKey(tx, key).where(WAS_RULED).execute());

export async function loadTextKey({ db }: Tx, seq: number, revision: number): Promise<string> {
  const row = await db
    .selectFrom("revisions")
    .select("text_key")
    .where("bulletin_seq", "=", seq)
    .where("revision", "=", revision)
    .executeTakeFirstOrThrow();
  return row.text_key ?? "";
}
