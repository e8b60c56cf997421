import { type Bulletin, isConfidential, optionsOf } from "../core/bulletin.ts";
import type { Stored } from "../store/load-bulletins.ts";
import type { Tx } from "../store/store.ts";
import type { Passage } from "./passage.ts";

/** The ruling or withdrawal, how each condition was met, and why it was taken back. A note's place here is its `source`. */
export const notesOf = (bulletin: Bulletin): (string | undefined)[] => [
  bulletin.closure?.note ?? undefined,
  ...bulletin.conditions.map(({ fulfilled }) => (isConfidential(bulletin) ? undefined : fulfilled?.note)),
  bulletin.takenBack?.note,
];

const lines = (...texts: (string | null | undefined)[]): string => texts.filter(Boolean).join("\n");

/** The text of each passage, in order. `stored` must hold their bulletins. */
export async function loadPassageTexts({ db }: Tx, passages: Passage[], stored: Stored[]): Promise<string[]> {
  const bulletins = new Map(stored.map(({ seq, bulletin }) => [seq, bulletin]));
  const ids = passages.filter(({ kind }) => kind === "answer").map(({ source }) => source);
  const answers =
    ids.length === 0
      ? []
      : await db
          .selectFrom("answers")
          .select(["id", "body", "reservations"])
          .where("id", "in", ids)
          .execute();
  const answerTexts = new Map(answers.map(({ id, body, reservations }) => [id, lines(body, reservations)]));

  const keys = passages.filter(({ kind }) => kind === "topic" || kind === "body");
  const revisions =
    keys.length === 0
      ? []
      : await db
          .selectFrom("revisions")
          .select(["bulletin_seq", "revision", "topic", "body", "note"])
          .where("bulletin_seq", "in", [...new Set(keys.map(({ seq }) => seq))])
          .where("revision", "in", [...new Set(keys.map(({ source }) => source))])
          .execute();

  function textOf({ seq, kind, source }: Passage): string | undefined {
    if (kind === "answer") return answerTexts.get(source);
    const bulletin = bulletins.get(seq);
    if (!bulletin) return undefined;
    if (kind === "note") return notesOf(bulletin)[source];
    const row = revisions.find(({ bulletin_seq, revision }) => bulletin_seq === seq && revision === source);
    return kind === "topic" ? row?.topic : lines(row?.body, ...optionsOf(bulletin, source), row?.note);
  }

  return passages.map((passage) => textOf(passage) ?? "");
}
