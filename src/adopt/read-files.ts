import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isRecord } from "../config/read-file.ts";
import { messageOf } from "../common/errors.ts";
import { type AdoptionNote, type EarlierBulletin, noteOn } from "./earlier.ts";

const COLUMN_OF_FIELD = {
  id: "id",
  topic: "topic",
  body: "body",
  status: "status",
  protocol: "protocol",
  round: "round",
  urgent: "urgent",
  createdBy: "created_by",
  createdAt: "created_at",
  closedAt: "closed_at",
  resolution: "resolution",
  threadId: "thread_id",
  parentId: "parent_id",
  closedNotify: "closed_notify",
  timeoutMinutes: "timeout_minutes",
};

function asColumn(value: unknown): string | null {
  if (value === undefined || value === null) return null;
  if (typeof value === "boolean") return value ? "1" : "0";
  return typeof value === "string" ? value : JSON.stringify(value);
}

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** A long whole number comes back as text, since a double would round a chat id. */
function parseKeepingDigits(json: string): unknown {
  // Broken JSON is refused first, at the position that it has in the file.
  JSON.parse(json);
  return JSON.parse(
    json.replace(STRING_OR_NUMBER, (token) => (/^-?\d{16,}$/.test(token) ? `"${token}"` : token)),
  );
}

/** The files that the earlier command wrote beside the database, one for each post. */
const earlierFileNames = (folder: string): string[] =>
  readdirSync(folder)
    .filter((name) => name.endsWith(".json") && name !== "manifest.json")
    .sort();

function readFile(folder: string, name: string, notes: AdoptionNote[]): EarlierBulletin[] {
  const skip = (why: string) => {
    notes.push(noteOn(null, `${name} is left where it is and was not adopted: ${why}.`, name));
    return [];
  };
  let content: unknown;
  try {
    content = parseKeepingDigits(new TextDecoder().decode(readFileSync(join(folder, name))));
  } catch (error) {
    return skip(messageOf(error));
  }
  if (!isRecord(content) || typeof content.topic !== "string")
    return skip("it has no topic, so it is no bulletin");

  const fields = content;
  const id = asColumn(fields.id) ?? name.slice(0, -".json".length);
  const row = Object.entries(COLUMN_OF_FIELD).map(([field, column]) => [column, asColumn(fields[field])]);
  const roster = [fields.resolvedSubscribers ?? fields.subscribers ?? []].flat();
  const answers = [fields.responses ?? [], fields.critiques ?? []].flatMap((list, index) =>
    [list]
      .flat()
      .filter(isRecord)
      .map((answer) => ({
        agent_id: asColumn(answer.agentId),
        round: index === 0 ? "discussion" : "critique",
        position: asColumn(answer.position),
        reservations: asColumn(answer.reservations),
        body: asColumn(answer.body),
        created_at: asColumn(answer.timestamp),
      })),
  );
  return [{ id, row: Object.fromEntries(row), subscribers: roster.map(String), answers }];
}

export const readEarlierFiles = (folder: string, notes: AdoptionNote[]): EarlierBulletin[] =>
  earlierFileNames(folder).flatMap((name) => readFile(folder, name, notes));
