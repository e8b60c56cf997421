/** A row of the earlier plugin's database. Nothing checked what went in, so every column is text or null. */
export type Row = Readonly<Record<string, string | null>>;

/** One bulletin as the earlier plugin stored it, under its database's column names. */
export interface EarlierBulletin {
  id: string;
  row: Row;
  subscribers: string[];
  answers: Row[];
}

/** Something odd in an earlier mailroom, and what was made of it. */
export interface AdoptionNote {
  bulletinId: string | null;
  note: string;
  /** What was stored, as JSON. */
  original: string;
}

export const noteOn = (bulletinId: string | null, note: string, original: unknown): AdoptionNote => ({
  bulletinId,
  note,
  original: JSON.stringify(original),
});
