import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";

const SCHEMA = `
  CREATE TABLE bulletins (
    id TEXT PRIMARY KEY, topic TEXT NOT NULL, body TEXT NOT NULL, status TEXT NOT NULL DEFAULT 'open',
    protocol TEXT NOT NULL DEFAULT 'advisory', round TEXT NOT NULL DEFAULT 'discussion',
    urgent INTEGER NOT NULL DEFAULT 0, created_by TEXT NOT NULL, created_at TEXT NOT NULL, closed_at TEXT,
    resolution TEXT, thread_id TEXT, parent_id TEXT REFERENCES bulletins(id));
  CREATE TABLE bulletin_subscribers (
    bulletin_id TEXT NOT NULL REFERENCES bulletins(id), agent_id TEXT NOT NULL, group_name TEXT,
    PRIMARY KEY (bulletin_id, agent_id));
  CREATE TABLE bulletin_responses (
    id INTEGER PRIMARY KEY AUTOINCREMENT, bulletin_id TEXT NOT NULL REFERENCES bulletins(id),
    agent_id TEXT NOT NULL, round TEXT NOT NULL DEFAULT 'discussion', position TEXT DEFAULT 'align',
    reservations TEXT, body TEXT NOT NULL, created_at TEXT NOT NULL, UNIQUE (bulletin_id, agent_id, round));
  CREATE TABLE bulletin_cursors (
    bulletin_id TEXT NOT NULL REFERENCES bulletins(id), agent_id TEXT NOT NULL,
    last_seen_response_id INTEGER DEFAULT -1, PRIMARY KEY (bulletin_id, agent_id));
  CREATE VIRTUAL TABLE bulletins_fts USING fts5(id, topic, body, content='bulletins');
  CREATE VIRTUAL TABLE responses_fts USING fts5(bulletin_id, agent_id, body, content='bulletin_responses');`;

const LATER_COLUMNS = `
  ALTER TABLE bulletins ADD COLUMN closed_notify TEXT;
  ALTER TABLE bulletins ADD COLUMN timeout_minutes INTEGER;`;

export const at = (minute) => new Date(Date.UTC(2026, 2, 16, 10, minute, 40, 558)).toISOString();

/**
 * Writes a mailroom in the earlier plugin's format. Its full-text indexes are left out of step, and
 * until `close` its rows are in the `-wal` file alone, as both can be in a real one.
 */
export function earlierMailroom(home, { laterColumns = true, tables = true } = {}) {
  const folder = join(home, "bulletins");
  mkdirSync(folder, { recursive: true });
  const db = new DatabaseSync(join(folder, "bulletins.db"));
  db.exec("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = OFF; PRAGMA synchronous = OFF");
  if (tables) db.exec(SCHEMA + (laterColumns ? LATER_COLUMNS : ""));
  const insert = (table, row) => {
    const columns = Object.keys(row);
    db.prepare(`INSERT INTO ${table} (${columns}) VALUES (${columns.map(() => "?")})`).run(
      ...Object.values(row),
    );
  };
  let minute = 0;
  return {
    insert,
    bulletin(id, subscribers, row = {}) {
      const text = { topic: `Topic of ${id}`, body: `Body of ${id}` };
      insert("bulletins", { id, ...text, created_by: "bulletin-post", created_at: at(minute++), ...row });
      for (const agent_id of subscribers) {
        insert("bulletin_subscribers", { bulletin_id: id, agent_id });
        insert("bulletin_cursors", { bulletin_id: id, agent_id });
      }
    },
    answer(bulletin_id, agent_id, row = {}) {
      const body = `${agent_id} on ${bulletin_id}`;
      insert("bulletin_responses", { bulletin_id, agent_id, body, created_at: at(minute++), ...row });
    },
    file(id, resolvedSubscribers, fields = {}) {
      const content = {
        id,
        topic: `Topic of ${id}`,
        body: `Body of ${id}`,
        status: "open",
        protocol: "advisory",
        round: "discussion",
        urgent: false,
        subscribers: ["some-group"],
        resolvedSubscribers,
        createdBy: "kim",
        createdAt: at(minute++),
        closedAt: null,
        responses: [],
        readCursors: Object.fromEntries(resolvedSubscribers.map((agent) => [agent, -1])),
        ...fields,
      };
      writeFileSync(join(folder, `${id}.json`), JSON.stringify(content, null, 2));
    },
    close: () => db.close(),
  };
}
