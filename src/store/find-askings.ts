import { sql } from "kysely";
import { MAX_DISPUTES } from "../core/asked-before.ts";
import type { Actor } from "../core/bulletin.ts";
import type { Asking } from "../core/deliberation.ts";
import type { CommandKey } from "../core/question.ts";
import { encodeActor } from "./actors.ts";
import { loadReadable } from "./load-bulletins.ts";
import type { Tx } from "./store.ts";

/** Of each kind that `findAskings` reads. A job that repeats one text every minute must not slow its own posts. */
const MOST = 20;
/** With room for the present asking, and for those of a second board that reviews the same call. */
const MOST_DISPUTED = 2 * (MAX_DISPUTES + 1);

const selectAskings = ({ db }: Tx) =>
  db
    .selectFrom("revisions")
    .innerJoin("bulletins", "seq", "revisions.bulletin_seq")
    .select(["seq", "revision", "resolution", "revisions.created_at as atMs"])
    .orderBy("revisions.bulletin_seq", "desc")
    .orderBy("revision", "desc")
    .limit(MOST);

type Query = ReturnType<typeof selectAskings>;
type Row = Awaited<ReturnType<Query["execute"]>>[number];

/** Appending '' keeps the planner off this column's index, which would scan all of a poster's bulletins. */
const isBy = (poster: Actor) => sql<boolean>`poster || '' = ${encodeActor(poster)}`;
/** The inner condition is that of the index `bulletins_ruled`. */
const WAS_RULED = sql<boolean>`seq in (select seq from bulletins
  where resolution = 'manual' or state like '%"takenBack":%')`;
const MAY_BE_APPROVED = sql<boolean>`resolution || '' in ('consensus', 'majority', 'conditional')`;
const MET_DISSENT = sql<boolean>`exists (select 1 from answers
  where answers.bulletin_seq = seq and position in ('oppose', 'partial'))`;
const metDissentSince = (seq: number) => sql<boolean>`seq in (select bulletin_seq from answers
  where id >= (select min(id) from answers where bulletin_seq = ${seq}) and position in ('oppose', 'partial'))`;
/** Every call since the first that has commands has them too. */
const IS_OLDER = sql<boolean>`revisions.bulletin_seq <
  coalesce((select min(bulletin_seq) from held_commands), ${sql.lit(Number.MAX_SAFE_INTEGER)})`;

/** The latest askings, and the latest of those that bind longest, so that no run of repeats can push a no out of sight. */
async function findRows(query: Query): Promise<Row[]> {
  const rows = await query.execute();
  if (rows.length < MOST) return rows;
  // An approval settles the dissent before it, which spares a search of every repeat.
  const approval = rows.findLast(({ resolution }) => resolution === "consensus" || resolution === "majority");
  const dissent = query.where(approval ? metDissentSince(approval.seq) : MET_DISSENT);
  const kinds = [query.where(WAS_RULED), dissent.limit(MOST_DISPUTED)];
  if (!approval) kinds.push(query.where(MAY_BE_APPROVED));
  for (const kind of kinds) rows.push(...(await kind.execute()));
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
  const variants = selectAskings(tx)
    .innerJoin("held_commands", "held_commands.bulletin_seq", "seq")
    .where("held_commands.key", "=", key)
    .where(sameFolder)
    // In the order of the index, so that the search can stop at its limit.
    .clearOrderBy()
    .orderBy("held_commands.bulletin_seq", "desc")
    .orderBy("revision", "desc");
  const older = withKey(tx, call.exactKey).where(IS_OLDER);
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
