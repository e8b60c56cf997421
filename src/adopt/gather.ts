import type { EarlierTables } from "../store/sqlite/earlier-tables.ts";
import { type AdoptionNote, type EarlierBulletin, noteOn, type Row } from "./earlier.ts";

/** An older database has no column for these, and a failed write left them in the file alone. */
const FILE_MAY_ADD = ["thread_id", "closed_notify", "timeout_minutes"];

function mergeFile(stored: EarlierBulletin, file: EarlierBulletin, notes: AdoptionNote[]): void {
  if (stored.row.topic !== file.row.topic || stored.row.body !== file.row.body) {
    const note =
      "Its file holds a later post under the same id. Agents saw the first, which is the one adopted.";
    notes.push(noteOn(stored.id, note, { ...file.row, subscribers: file.subscribers }));
    return;
  }
  const added = FILE_MAY_ADD.map((column) => [column, stored.row[column] ?? file.row[column] ?? null]);
  stored.row = { ...stored.row, ...Object.fromEntries(added) };
}

/** Joins the tables and the files into whole bulletins. Where both hold one, the database is right. */
export function gather(
  tables: EarlierTables,
  files: EarlierBulletin[],
  notes: AdoptionNote[],
): EarlierBulletin[] {
  const byId = new Map<string, EarlierBulletin>();
  for (const [index, row] of tables.bulletins.entries()) {
    // SQLite lets a text primary key be null.
    const id = row.id || `blt-unnamed-${index + 1}`;
    if (id !== row.id) notes.push(noteOn(id, "It had no id, and was given this one.", row));
    byId.set(id, { id, row, subscribers: [], answers: [] });
  }
  for (const file of files) {
    const stored = byId.get(file.id);
    if (stored) mergeFile(stored, file, notes);
    else byId.set(file.id, file);
  }
  const findOwner = (row: Row, what: string) => {
    const owner = byId.get(row.bulletin_id ?? "");
    if (!owner)
      notes.push(noteOn(row.bulletin_id ?? null, `${what} has no bulletin, and is kept in this note.`, row));
    return owner;
  };
  for (const row of tables.subscribers) findOwner(row, "A subscriber")?.subscribers.push(row.agent_id ?? "");
  for (const row of tables.answers) findOwner(row, "An answer")?.answers.push(row);
  for (const { id, row } of byId.values()) {
    if (row.parent_id && !byId.has(row.parent_id))
      notes.push(noteOn(id, "Its parent does not exist. The link is kept.", row.parent_id));
  }
  return [...byId.values()];
}
