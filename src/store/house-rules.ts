import type { Tx } from "./store.ts";
import type { HouseRulesTable } from "./tables.ts";

/** The ruling that a house rule was the reason for. */
export interface Occasion {
  bulletinId: string;
  verdict: NonNullable<HouseRulesTable["verdict"]>;
  /** The bulletin's topic, so its poster's words and not the operator's. */
  about: string;
}

export interface HouseRule {
  id: number;
  board: string;
  text: string;
  operator: string;
  createdAtMs: number;
  ruling: Occasion | null;
}

/** Those in force, oldest first. With no board, those of every board. */
export async function loadHouseRules({ db }: Tx, board?: string): Promise<HouseRule[]> {
  const all = db
    .selectFrom("house_rules as rule")
    .leftJoin("bulletins", "bulletins.seq", "rule.bulletin_seq")
    .selectAll("rule")
    .select("bulletins.id as bulletinId")
    .where("rule.text", "is not", null)
    .orderBy("rule.id");
  const rows = await (board === undefined ? all : all.where("rule.board", "=", board)).execute();
  return rows.map(({ bulletinId, verdict, about, ...row }) => ({
    id: row.id,
    board: row.board,
    text: row.text ?? "",
    operator: row.operator,
    createdAtMs: row.created_at,
    ruling: bulletinId !== null && verdict !== null ? { bulletinId, verdict, about: about ?? "" } : null,
  }));
}

export type NewHouseRule = Omit<HouseRulesTable, "id" | "created_at">;

export async function insertHouseRule({ db, nowMs }: Tx, rule: NewHouseRule): Promise<number> {
  const { id } = await db
    .insertInto("house_rules")
    .values({ ...rule, created_at: nowMs })
    .returning("id")
    .executeTakeFirstOrThrow();
  return id;
}

/** The row stays, without its words, so that its number is never another rule's. */
export async function endHouseRule({ db }: Tx, id: number): Promise<void> {
  await db.updateTable("house_rules").set({ text: null, about: null }).where("id", "=", id).execute();
}
