import type { Asking } from "../core/asked-before.ts";
import type { Actor } from "../core/bulletin.ts";
import { encodeActor } from "./actors.ts";
import { loadReadable } from "./load-bulletins.ts";
import type { Tx } from "./store.ts";

/** Each repeat of a question includes the earlier subscribers, so only the latest few need be read. */
const MOST = 50;

const withText = ({ db }: Tx, textKey: string) =>
  db
    .selectFrom("revisions")
    .innerJoin("bulletins", "seq", "bulletin_seq")
    .select(["seq", "id", "revision", "revisions.created_at as atMs"])
    .where("text_key", "=", textKey)
    .orderBy("bulletin_seq", "desc")
    .limit(MOST);

async function loadAskings(tx: Tx, query: ReturnType<typeof withText>): Promise<Asking[]> {
  const rows = await query.execute();
  const { readable: stored } = await loadReadable(
    tx,
    rows.map(({ seq }) => seq),
  );
  return rows
    .toSorted((a, b) => a.atMs - b.atMs || a.seq - b.seq || a.revision - b.revision)
    .flatMap(({ seq, revision, atMs }) => {
      const bulletin = stored.find((each) => each.seq === seq)?.bulletin;
      return bulletin ? [{ bulletin, revision, atMs }] : [];
    });
}

/** The latest times that `poster` put this text to others, oldest first. */
export const findAskingsBy = (tx: Tx, textKey: string, poster: Actor): Promise<Asking[]> =>
  // Appending '' stops the planner from using this column's index, so that it uses the one on `text_key`.
  loadAskings(
    tx,
    withText(tx, textKey).where((eb) =>
      eb(eb("poster", "||", "").$castTo<string>(), "=", encodeActor(poster)),
    ),
  );

/** The latest bulletins that had this text and were settled by an operator, oldest first. */
export const findRuledAskings = (tx: Tx, textKey: string): Promise<Asking[]> =>
  loadAskings(tx, withText(tx, textKey).where("resolution", "=", "manual"));

export async function loadTextKey({ db }: Tx, seq: number, revision: number): Promise<string> {
  const row = await db
    .selectFrom("revisions")
    .select("text_key")
    .where("bulletin_seq", "=", seq)
    .where("revision", "=", revision)
    .executeTakeFirstOrThrow();
  return row.text_key ?? "";
}
