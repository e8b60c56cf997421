import { BulletinError } from "../../common/errors.ts";
import type { Boards } from "../../store/find-bulletins.ts";
import { firstPage, type Page } from "../../store/list-bulletins.ts";
import type { Tx } from "../../store/store.ts";

export interface Paging {
  boards: Boards;
  limit: number;
  cursor: string | undefined;
}

/** One part of a list. A list with several gives all of the first before any of the second. */
export type Part = (tx: Tx, page: Page) => Promise<number[]>;

/** The numbers of a cursor that `pattern` captures. */
export function readCursor(cursor: string, pattern: RegExp): number[] {
  const found = pattern.exec(cursor);
  if (found) return found.slice(1).map(Number);
  throw new BulletinError(
    "invalid_argument",
    "cursor is not one that this list gave. Pass nextCursor unchanged, with the same filters, or leave it out.",
  );
}

export async function findPage(tx: Tx, parts: Part[], { boards, limit, cursor }: Paging) {
  const pattern = new RegExp(`^p([0-${parts.length - 1}])-(\\d{1,15})$`);
  const [first = 0, before = Number.MAX_SAFE_INTEGER] = cursor ? readCursor(cursor, pattern) : [];
  const found: { part: number; seq: number }[] = [];
  for (const [part, find] of parts.entries()) {
    if (part < first || found.length > limit) continue;
    const page = firstPage(boards, limit + 1 - found.length);
    for (const seq of await find(tx, part === first ? { ...page, before } : page)) found.push({ part, seq });
  }
  const last = found.length > limit ? found[limit - 1] : undefined;
  const shown = found.slice(0, limit);
  const byPart = parts.map((_, index) => shown.filter(({ part }) => part === index).map(({ seq }) => seq));
  return { seqs: byPart.flat(), byPart, nextCursor: last ? `p${last.part}-${last.seq}` : null };
}
