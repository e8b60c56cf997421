import { randomBytes } from "node:crypto";
import { sql } from "kysely";
import type { Tx } from "../store.ts";
import { allowReplacedAnswers } from "./003-answers.ts";
import { addHouseRules } from "./003-house-rules.ts";
import { addQuestionKeys } from "./003-questions.ts";

/** Gives the board a key of its own. It is a row, so that a backup, a restore and a copy all carry it. */
async function addBoardKey({ db }: Tx): Promise<void> {
  await db
    .insertInto("marks")
    .values({ name: "board_key", value: randomBytes(32).toString("base64url") })
    .execute();
}

async function addEvidence({ db }: Tx): Promise<void> {
  await sql`create table evidence (
    bulletin_seq bigint primary key references bulletins (seq), gathered_at bigint not null,
    evidence text not null, folder_key text, conversation_key text)`.execute(db);
  await sql`create index evidence_by_folder on evidence (folder_key, gathered_at)`.execute(db);
  await sql`create index evidence_by_conversation on evidence (conversation_key, gathered_at)`.execute(db);
}

export async function addPrivacy(tx: Tx): Promise<void> {
  await addBoardKey(tx);
  await addHouseRules(tx);
  await allowReplacedAnswers(tx);
  await addQuestionKeys(tx);
  await addEvidence(tx);
  // Kept figures count a stopped call as stale or withdrawn. They are worked out again when next read.
  await sql`delete from figures where bulletin_seq in (
    select seq from bulletins where resolution in ('stale', 'withdrawn') and state like '%"heldCall":%')`.execute(
    tx.db,
  );
}
