import type { AdoptionNote } from "../store/adoption.ts";
import type { Row } from "../store/sqlite/earlier-tables.ts";

export type { AdoptionNote, Row };

/** One bulletin as the earlier plugin stored it, under its database's column names. */
export interface EarlierBulletin {
  id: string;
  row: Row;
  subscribers: string[];
  answers: Row[];
}

export const noteOn = (bulletinId: string | null, note: string, original: unknown): AdoptionNote => ({
  bulletinId,
  note,
  original: JSON.stringify(original),
});
