import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { sql } from "kysely";
import type { Board } from "../src/board/board.ts";
import { createBoard } from "../src/board/open/create-board.ts";
import { MINUTE_MS } from "../src/core/policy.ts";
import { catchUpIndex } from "../src/search/indexer.ts";
import { reverseId } from "../src/store/find-bulletins.ts";
import type { Clock, Store, Tx } from "../src/store/store.ts";
import { deliberate } from "./patterns.ts";
import { paragraph, pick, type Random, seeded, topic } from "./text.ts";

// Posting 100,000 bulletins one durable act at a time would take an hour. So a few go through the
// real rules, and their rows are copied with new keys, times and text. The real indexer does the rest.
const PATTERNS = 50;
const BATCH = 1000;
const GAP_MS = 10 * MINUTE_MS;

/** No limit is reached and nothing falls due while a benchmark runs. */
export const SETTINGS = {
  maxPostsPerHour: 1_000_000,
  maxWakesPerDay: 1_000_000,
  roundTimeout: "3650d",
  escalationTimeout: "3650d",
};

export const openBoard = (home: string, clock?: Clock): Board =>
  createBoard({ home, stateDir: home, env: {}, clock });

export async function emptyBoard(home: string, clock?: Clock): Promise<Board> {
  await mkdir(home, { recursive: true });
  await writeFile(join(home, "bulletin-config.json"), JSON.stringify(SETTINGS));
  return openBoard(home, clock);
}

async function readPattern({ db }: Tx, seq: number) {
  const rowsOf = <Table extends "revisions" | "subscribers" | "answers" | "history">(table: Table) =>
    db.selectFrom(table).selectAll();
  return {
    bulletin: await db.selectFrom("bulletins").selectAll().where("seq", "=", seq).executeTakeFirstOrThrow(),
    revisions: await rowsOf("revisions").where("bulletin_seq", "=", seq).execute(),
    subscribers: await rowsOf("subscribers").where("bulletin_seq", "=", seq).execute(),
    answers: await rowsOf("answers").where("bulletin_seq", "=", seq).orderBy("id").execute(),
    history: await rowsOf("history").where("bulletin_seq", "=", seq).orderBy("id").execute(),
  };
}
type Pattern = Awaited<ReturnType<typeof readPattern>>;

async function makePatterns(home: string): Promise<Pattern[]> {
  const random = seeded(1);
  let nowMs = Date.now();
  const board = await emptyBoard(home, () => nowMs);
  const patterns: Pattern[] = [];
  for (let seq = 1; seq <= PATTERNS; seq += 1) {
    await deliberate(board, random, () => (nowMs += 5000 + Math.floor(random() * 50_000)), seq === PATTERNS);
    patterns.push(await board.store.read((tx) => readPattern(tx, seq)));
  }
  await board.close();
  await rm(home, { recursive: true });
  return patterns;
}

function copyOf(pattern: Pattern, seq: number, postedAtMs: number, random: Random) {
  // Every 13-digit number is a time, the one in the id included.
  const shift = (ms: string): string => String(Number(ms) + postedAtMs - pattern.bulletin.created_at);
  const title = topic(random);
  const json = JSON.stringify(pattern)
    .replace(/(?<![\w.])\d{13}\b/g, shift)
    .replace(/Question [\d.e-]+/g, title);
  const { bulletin, revisions, subscribers, answers, history } = JSON.parse(json) as Pattern;
  const owner = { bulletin_seq: seq };
  return {
    bulletins: [{ ...bulletin, seq, id_tail: reverseId(bulletin.id), post_key: null, related: "[]" }],
    revisions: revisions.map((row) => ({ ...row, ...owner, body: paragraph(random, 5) })),
    subscribers: subscribers.map((row) => ({ ...row, ...owner })),
    answers: answers.map(({ id: _id, ...row }) => {
      const reservations = row.reservations && paragraph(random, 1);
      return {
        ...row,
        ...owner,
        body: paragraph(random, 3),
        reservations,
        model: pick(random, ["large", "small"]),
      };
    }),
    history: history.map(({ id: _id, ...row }) => ({ ...row, ...owner })),
    wakes: answers.map(({ agent_id, round, revision, created_at: ended_at }) => {
      const tokens = 2000 + Math.floor(random() * 3000);
      return { ...owner, agent_id, round, revision, started_at: ended_at - 4000, ended_at, tokens };
    }),
    search_backlog: [owner],
  };
}

type Copy = ReturnType<typeof copyOf>;

async function insertCopies({ db }: Tx, copies: Copy[]): Promise<void> {
  for (const table of Object.keys(copies[0] ?? {}) as (keyof Copy)[]) {
    const rows = copies.flatMap((copy): object[] => copy[table]);
    // Rows go in as one JSON text, since compiling a parameter for each value costs more than storing it.
    const columns = Object.keys(rows[0] ?? {});
    const values = columns.map((_, at) => sql.raw(`value ->> ${at}`));
    await sql`insert into ${sql.table(table)} (${sql.join(columns.map((name) => sql.ref(name)))})
      select ${sql.join(values)} from json_each(${JSON.stringify(rows.map(Object.values))})`.execute(db);
  }
}

/** One bulletin in fifty is open. */
async function fill(store: Store, patterns: Pattern[], size: number): Promise<void> {
  const random = seeded(2);
  const startMs = Date.now() - (size + 1) * GAP_MS;
  for (let done = 0; done < size; done += BATCH) {
    const copies = Array.from({ length: Math.min(BATCH, size - done) }, (_, at) => {
      const seq = done + at + 1;
      return copyOf(patterns[seq % PATTERNS] as Pattern, seq, startMs + seq * GAP_MS, random);
    });
    await store.write(async (tx) => {
      await insertCopies(tx, copies);
      // One commit for the batch, not one for each of the indexer's steps.
      await catchUpIndex({ ...store, read: (work) => work(tx), write: (work) => work(tx) });
    });
    if ((done + BATCH) % 10_000 === 0) console.error(`Built ${done + BATCH} of ${size} bulletins`);
  }
}

/** The mailroom of a SQLite board of `size` bulletins under `dir`, built unless it is there. */
export async function buildBoardOnce(dir: string, size: number): Promise<string> {
  const home = join(dir, String(size));
  if (existsSync(home)) return home;
  await mkdir(dir, { recursive: true });
  const unfinished = await mkdtemp(`${home}-`);
  const board = await emptyBoard(unfinished);
  await fill(board.store, await makePatterns(join(unfinished, "patterns")), size);
  await board.close();
  await rename(unfinished, home);
  return home;
}
