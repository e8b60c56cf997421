import { dirname, join } from "node:path";
import { DEFAULT_BOARD, type Settings } from "../config/settings.ts";
import { DEFAULT_POLICY } from "../core/policy.ts";
import { indexLater } from "../search/indexer.ts";
import { appendChange } from "../store/history.ts";
import { applyMigrations } from "../store/migrate.ts";
import { insertAnswer, insertBulletin } from "../store/save-bulletin.ts";
import type { Tx } from "../store/store.ts";
import { saveReport } from "../store/adoption.ts";
import { dropEarlierTables, readEarlierTables } from "../store/sqlite/earlier-tables.ts";
import { saveThread } from "../store/chat-messages.ts";
import { type Adopted, convert } from "./convert.ts";
import type { AdoptionNote } from "./earlier.ts";
import { gather } from "./gather.ts";
import { readEarlierFiles } from "./read-files.ts";
import { backupFolder, backupName, snapshotSqlite } from "./snapshot.ts";

const NO_TABLES = { bulletins: [], subscribers: [], answers: [] };

/** Writes state and history, and no outbox row: adoption wakes nobody and sends nothing. */
async function insertAdopted(
  tx: Tx,
  { bulletin, body, answers, imported, threadId }: Adopted,
): Promise<void> {
  const text = { topic: bulletin.topic, body, note: null };
  const { seq } = await insertBulletin(tx, {
    bulletin,
    text,
    imported,
    postKey: null,
    conversation: null,
    relatedIds: [],
  });
  await appendChange(tx, {
    seq,
    atMs: bulletin.createdAtMs,
    actor: bulletin.poster,
    events: [{ type: "posted" }],
  });
  for (const { vote, statedPosition, text: answer } of answers) {
    await insertAnswer(tx, seq, { ...vote, position: statedPosition }, answer);
    const actor = { kind: "agent", id: vote.agentId } as const;
    await appendChange(tx, { seq, atMs: vote.atMs, actor, events: [{ type: "answered", vote }] });
  }
  if (bulletin.closure) {
    const { atMs, ...closure } = bulletin.closure;
    await appendChange(tx, { seq, atMs, actor: null, events: [{ type: "closed", closure, conditions: [] }] });
  }
  // The earlier plugin made threads on Discord alone.
  if (threadId)
    await saveThread(tx, seq, { platform: "discord", channel: null, thread_id: threadId, state: "{}" });
  await indexLater(tx, seq);
}

/**
 * Makes our tables in the SQLite database at `path`, which has none, and moves into them whatever the
 * earlier plugin left. It is all one write transaction, so an interruption leaves the earlier format
 * whole and a second process finds the work done.
 */
export async function createAndAdopt(tx: Tx, home: string, path: string, settings: Settings): Promise<void> {
  const notes: AdoptionNote[] = [];
  const tables = await readEarlierTables(tx, path);
  const earlier = gather(tables ?? NO_TABLES, readEarlierFiles(dirname(path), notes), notes);
  const backup = tables && join(backupFolder(home), backupName("before-adoption", tx.nowMs));
  if (backup) {
    // Under the write lock, so that the backup holds exactly what is adopted.
    await snapshotSqlite(path, backup);
    await dropEarlierTables(tx);
  }
  await applyMigrations(tx);
  if (!backup && earlier.length === 0 && notes.length === 0) return;

  const policy = settings.boards.get(DEFAULT_BOARD)?.policy ?? DEFAULT_POLICY;
  const adopted = earlier
    .map((each) => convert(each, policy, tx.nowMs, notes))
    .sort((a, b) => a.bulletin.createdAtMs - b.bulletin.createdAtMs);
  for (const each of adopted) await insertAdopted(tx, each);
  await saveReport(tx, {
    adoptedAt: new Date(tx.nowMs).toISOString(),
    backup,
    bulletinCount: adopted.length,
    answerCount: adopted.reduce((sum, { answers }) => sum + answers.length, 0),
    notes,
  });
}
