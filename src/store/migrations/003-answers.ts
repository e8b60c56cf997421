import { sql } from "kysely";
import type { Tx } from "../store.ts";

const KEY = "bulletin_seq, agent_id, round, revision, position";

/** Lets an agent hold one answer for each position in a round, so that a replaced one stays on record. */
export async function allowReplacedAnswers({ db, engine }: Tx): Promise<void> {
  // SQLite cannot drop a constraint, so its table is written anew. The ids stay, since the search index holds them.
  const statements =
    engine === "postgres"
      ? `alter table answers drop constraint answers_bulletin_seq_agent_id_round_revision_key, add unique (${KEY})`
      : `alter table answers rename to earlier_answers;
        create table answers (
          id integer primary key, bulletin_seq bigint not null references bulletins (seq), agent_id text not null,
          round text not null, revision integer not null, position text, choice text, late integer not null,
          sealed integer not null, digest text not null, created_at bigint not null, model text, reservations text,
          body text not null, unique (${KEY}));
        insert into answers select * from earlier_answers;
        drop table earlier_answers;
        create index answers_late on answers (created_at) where late = 1`;
  for (const statement of statements.split(";")) await sql.raw(statement).execute(db);
}
