import { COLUMNS } from "../../src/store/erase.ts";

/** Every row of every table, as one text. */
export const dumpBoard = (board) =>
  board.store.read(async ({ db }) => {
    const tables = [];
    for (const table of Object.keys(COLUMNS)) tables.push(await db.selectFrom(table).selectAll().execute());
    return JSON.stringify(tables);
  });
