export type PassageKind = "topic" | "body" | "answer" | "note";

/** How many passage ids each bulletin has to itself. */
export const IDS_PER_BULLETIN = 2 ** 20;

/** Both tables derive from the board's own, so an import need only fill the backlog. */
export interface SearchTables {
  /** One text of a bulletin, as terms. */
  search_passages: {
    /** Rises with `bulletin_seq`, so that the index gives the newest bulletins first. */
    id: number;
    bulletin_seq: number;
    kind: PassageKind;
    /** The revision, the answer's id, or which of the bulletin's notes. */
    source: number;
    /** With a space before and after each. */
    terms: string;
  };
  /** Bulletins that hold text which is not indexed yet. */
  search_backlog: { bulletin_seq: number };
}
