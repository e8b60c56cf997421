import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { plural } from "../account/phrases.ts";
import { oneOf } from "../board/arguments/fields.ts";
import type { Exported } from "../board/operations/results.ts";
import { BulletinError, messageOf, usageError } from "../common/errors.ts";
import { CSV_HEADER, toCsvRow } from "../reports/csv.ts";
import { toMarkdown } from "../reports/markdown.ts";
import { describeDamaged } from "../account/directory.ts";
import type { Session } from "./session.ts";
import { clean, cleanAll, isClosedPipe } from "../common/terminal.ts";

export interface ExportFlags {
  format?: string;
  dir?: string;
}

interface Format {
  header: string;
  between: string;
  write(bulletin: Exported): string;
}

const FORMATS: Record<"markdown" | "jsonl" | "csv", Format> = {
  markdown: { header: "", between: "\n", write: (bulletin) => clean(toMarkdown(bulletin)) },
  jsonl: { header: "", between: "", write: (bulletin) => `${clean(JSON.stringify(bulletin))}\n` },
  csv: { header: CSV_HEADER, between: "", write: (bulletin) => toCsvRow(cleanAll(bulletin)) },
};

function readFormat(given: string): keyof typeof FORMATS {
  return oneOf("", ["markdown", "jsonl", "csv"]).read(given.replace(/^md$/i, "markdown"), "--format");
}

async function* bulletinsOf(session: Session, ids: string[], filters: object): AsyncGenerator<Exported> {
  if (ids.length > 0) {
    // Every id is checked before anything is written, so that a typo leaves no half export.
    for (const bulletinId of ids) await session.call("export", { bulletinId });
    for (const bulletinId of ids) yield* (await session.call("export", { bulletinId })).bulletins;
    return;
  }
  let cursor: string | null = null;
  do {
    const page: { bulletins: Exported[]; nextCursor: string | null; damaged?: string[] } = await session.call(
      "export",
      {
        ...filters,
        cursor,
      },
    );
    if (page.damaged) session.note(`Warning: ${describeDamaged(page.damaged)}`);
    yield* page.bulletins;
    cursor = page.nextCursor;
  } while (cursor !== null);
}

/** An imported id can be any text. One that some file system would refuse or confuse gets a digest. */
function fileNameOf(id: string): string {
  const safe = id
    .toLowerCase()
    .replace(/^\.|[^a-z0-9._-]/g, "_")
    .slice(0, 100);
  return safe === id ? `${id}.md` : `${safe}-${createHash("sha256").update(id).digest("hex").slice(0, 8)}.md`;
}

async function writeFiles(session: Session, bulletins: AsyncIterable<Exported>, dir: string): Promise<void> {
  const refuse = (cause: unknown): never => {
    const message = `Cannot write to ${dir} (${messageOf(cause)}). Choose a folder that you may write to.`;
    throw new BulletinError("export_failed", message, { cause });
  };
  await mkdir(dir, { recursive: true }).catch(refuse);
  let count = 0;
  for await (const bulletin of bulletins) {
    await writeFile(join(dir, fileNameOf(bulletin.id)), FORMATS.markdown.write(bulletin)).catch(refuse);
    count += 1;
  }
  session.print({ status: "ok", message: `Wrote ${plural(count, "decision record")} to ${dir}.`, count });
}

async function writeStream(
  { io }: Session,
  bulletins: AsyncIterable<Exported>,
  format: Format,
): Promise<void> {
  let count = 0;
  try {
    for await (const bulletin of bulletins) {
      const text = (count === 0 ? format.header : format.between) + format.write(bulletin);
      if (!io.stdout.write(text)) await once(io.stdout, "drain");
      count += 1;
    }
  } catch (error) {
    if (!isClosedPipe(error)) throw error;
  }
  if (count === 0) io.stdout.write(format.header);
}

export async function writeExport(session: Session, ids: string[], flags: ExportFlags): Promise<void> {
  const { dir, format: named = session.json && dir === undefined ? "jsonl" : "markdown", ...filters } = flags;
  const format = readFormat(named);
  if (ids.length > 0 && Object.keys(filters).length > 0) throw usageError("Give ids or filters, not both.");
  if (dir !== undefined && format !== "markdown") {
    throw usageError(`--dir is for Markdown. To keep ${format} in a file, add "> FILE" instead.`);
  }
  const bulletins = bulletinsOf(session, ids, filters);
  await (dir === undefined
    ? writeStream(session, bulletins, FORMATS[format])
    : writeFiles(session, bulletins, dir));
}
