import { type RawBuilder, type Selectable, sql } from "kysely";
import { type Bulletin, POSITIONS } from "../core/bulletin.ts";
import { type Change, readChange } from "./history.ts";
import { isBit, isImported, isNames, isRound, isState, isTime, parseColumn } from "./shapes.ts";
import type { Tx } from "./store.ts";
import type { FiguresTable, Tables } from "./tables.ts";
import type { Spending } from "./wakes.ts";

type Row<Table extends keyof Tables> = Selectable<Tables[Table]>;
type Tuple<Table extends keyof Tables, Columns> = {
  [At in keyof Columns]: Row<Table>[Columns[At] & keyof Row<Table>];
};

/** Give at least one key, in rising order. A range is quicker to read, and to ask for, than a list. */
function among(column: string, seqs: number[]): RawBuilder<boolean> {
  const [first = 0, last = 0] = [seqs[0], seqs.at(-1)];
  return last - first + 1 === seqs.length
    ? sql`${sql.ref(column)} between ${first} and ${last}`
    : sql`${sql.ref(column)} in (${sql.join(seqs)})`;
}

/** Many short rows, each as the values of `columns`, in no particular order. */
async function selectTuples<
  Table extends keyof Tables,
  const Columns extends readonly (keyof Row<Table> & string)[],
>(
  { db, engine }: Tx,
  table: Table,
  columns: Columns,
  where: RawBuilder<boolean>,
): Promise<Tuple<Table, Columns>[]> {
  const list = sql.raw(columns.join(", "));
  const source = sql`from ${sql.table(table)} where ${where}`;
  if (engine === "sqlite") {
    // The driver takes four times as long to make the rows as JSON.parse does.
    const packed = await sql<{ json: string }>`select json_group_array(json_array(${list})) as json ${source}`
      .execute(db)
      // JSON cannot hold the bytes in a damaged row. The plain query can, and repeats any other error.
      .catch(() => null);
    if (packed?.rows[0]) return JSON.parse(packed.rows[0].json) as Tuple<Table, Columns>[];
  }
  const { rows } = await sql<Record<string, unknown>>`select ${list} ${source}`.execute(db);
  return rows.map((row) => columns.map((name) => row[name])) as unknown as Tuple<Table, Columns>[];
}

const latestChange = (seq: string) =>
  sql<number>`coalesce((select max(id) from history where history.bulletin_seq = ${sql.ref(seq)}), 0)`;

/** Leaves out any bulletin that has changed since, as a late answer changes a closed one. */
export const loadFigures = ({ db }: Tx, seqs: number[]) =>
  db
    .selectFrom("figures")
    .select(["bulletin_seq", "json"])
    .where(among("bulletin_seq", seqs))
    .where("version", "=", latestChange("figures.bulletin_seq"))
    .execute();

/** By key, the id of each bulletin's latest change. */
export async function loadVersions({ db }: Tx, seqs: number[]): Promise<Map<number, number>> {
  const rows = await db
    .selectFrom("bulletins")
    .select(["seq", latestChange("seq").as("version")])
    .where(among("seq", seqs))
    .execute();
  return new Map(rows.map(({ seq, version }) => [seq, version]));
}

export async function saveFigures({ db }: Tx, rows: FiguresTable[]): Promise<void> {
  await db
    .insertInto("figures")
    .values(rows)
    .onConflict((conflict) =>
      conflict
        .column("bulletin_seq")
        .doUpdateSet(({ ref }) => ({ version: ref("excluded.version"), json: ref("excluded.json") })),
    )
    .execute();
}

/** What statistics read of a bulletin. Its subscribers and votes are in no order, and votes have no digest. */
export interface Counted {
  seq: number;
  bulletin: Bulletin;
  salt: string;
  /** Oldest first, less the post and each answer that led to nothing else. */
  changes: Change[];
}

/** Sets aside the same bulletins as `loadReadable` does, and those with a damaged change. */
export async function loadCounted(
  tx: Tx,
  seqs: number[],
): Promise<{ counted: Counted[]; damaged: string[] }> {
  const loaded = new Map<number, Counted>();
  const damaged: string[] = [];
  const rows = await tx.db
    .selectFrom("bulletins")
    .select(["seq", "id", "board", "salt", "related", "state", "imported"])
    .where(among("seq", seqs))
    .execute();
  for (const { seq, id, board, salt, related, state, imported } of rows) {
    const bulletin = parseColumn<Bulletin>(state, isState);
    const isSound =
      parseColumn(related, isNames) && (imported === null || parseColumn(imported, isImported) !== undefined);
    if (isSound && bulletin?.id === id && bulletin.board === board) {
      bulletin.subscribers = [];
      bulletin.votes = [];
      loaded.set(seq, { seq, bulletin, salt, changes: [] });
    } else damaged.push(id);
  }
  function findOwner(seq: number, isSound: boolean): Counted | undefined {
    const owner = loaded.get(seq);
    if (isSound || !owner) return owner;
    damaged.push(owner.bulletin.id);
    loaded.delete(seq);
    return undefined;
  }
  const owned = among("bulletin_seq", seqs);

  const subscribers = await selectTuples(
    tx,
    "subscribers",
    ["bulletin_seq", "agent_id", "joined_in", "active"],
    owned,
  );
  for (const [seq, agentId, joinedIn, active] of subscribers) {
    const owner = findOwner(seq, isRound(joinedIn) && isBit(active));
    owner?.bulletin.subscribers.push({ agentId, joinedIn, active: active === 1 });
  }

  const votes = await selectTuples(
    tx,
    "answers",
    ["bulletin_seq", "agent_id", "round", "revision", "position", "choice", "late", "sealed", "created_at"],
    owned,
  );
  for (const [seq, agentId, round, revision, stated, choice, late, sealed, atMs] of votes) {
    const isSound =
      isRound(round) && Number.isInteger(revision) && isTime(atMs) && isBit(late) && isBit(sealed);
    const position = POSITIONS.find((each) => each === stated) ?? null;
    findOwner(seq, isSound)?.bulletin.votes.push({
      agentId,
      round,
      revision,
      position,
      choice,
      late: late === 1,
      sealed: sealed === 1,
      digest: "",
      atMs,
    });
  }

  const history = await tx.db
    .selectFrom("history")
    .selectAll()
    .where(owned)
    .where(sql<boolean>`events <> '[{"type":"posted"}]'
      and (events not like '[{"type":"answered"%}]' or events like '%},{"type":%')`)
    .orderBy("bulletin_seq")
    .orderBy("id")
    .execute();
  for (const row of history) {
    const change = readChange(row);
    const owner = findOwner(row.bulletin_seq, change !== null);
    if (change) owner?.changes.push(change);
  }

  return { counted: [...loaded.values()], damaged };
}

export interface CountedWake extends Spending {
  seq: number;
  agentId: string;
  startedAtMs: number;
}

export async function loadCountedWakes(tx: Tx, seqs: number[]): Promise<CountedWake[]> {
  const columns = [
    "bulletin_seq",
    "agent_id",
    "started_at",
    "tokens",
    "input_tokens",
    "output_tokens",
    "cost_nanos",
  ] as const;
  const rows = await selectTuples(tx, "wakes", columns, among("bulletin_seq", seqs));
  return rows.map(([seq, agentId, startedAtMs, tokens, input_tokens, output_tokens, cost_nanos]) => {
    return { seq, agentId, startedAtMs, tokens, input_tokens, output_tokens, cost_nanos };
  });
}
