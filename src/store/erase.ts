import { sql } from "kysely";
import type { Bulletin } from "../core/bulletin.ts";
import type { RecordedEvent } from "../core/events.ts";
import type { Stored } from "./load-bulletins.ts";
import type { Payloads } from "./outbox/delivery.ts";
import { parseColumn } from "./shapes.ts";
import { forgetShownAlerts } from "./chat-messages.ts";
import type { Tx } from "./store.ts";
import type { Tables } from "./tables.ts";

// The one list of where a bulletin's words are kept. A new table, text column or text in JSON does not compile until
// it is listed here.

const ERASED = "(erased)";

/**
 * - `kept`: it holds nobody's words, but only names, codes, or keys that no reader gets.
 * - `text`: it becomes `ERASED`, unless it is null.
 * - `choice`, `digest`: it is replaced by a number, so that those that were equal still are.
 * - `json`: it is rewritten by `MEMBERS`.
 * - `dropped`: a column becomes null, and a member is left out.
 */
type Fate = "kept" | "text" | "choice" | "digest" | "json" | "dropped";

type TextColumns<Row> = { [Name in keyof Row]: Row[Name] extends string | null ? Name : never }[keyof Row];

/** A `deleted` table loses the bulletin's rows. One that is `apart` is not keyed by bulletin. */
export const COLUMNS: {
  [Name in keyof Tables]: "deleted" | "apart" | Record<TextColumns<Tables[Name]>, Fate>;
} = {
  bulletins: {
    id: "kept",
    id_tail: "kept",
    board: "kept",
    protocol: "kept",
    status: "kept",
    waiting_on: "kept",
    resolution: "kept",
    poster: "kept",
    parent_id: "kept",
    post_key: "dropped",
    salt: "kept",
    conversation: "kept",
    related: "kept",
    state: "json",
    imported: "kept",
  },
  // The key is how a no still binds.
  revisions: { topic: "text", note: "text", body: "text", text_key: "kept" },
  held_commands: { key: "kept", folder: "kept" },
  attachments: "deleted",
  origins: "deleted",
  evidence: "deleted",
  subscribers: { agent_id: "kept", joined_in: "kept", status: "kept" },
  answers: {
    agent_id: "kept",
    round: "kept",
    position: "kept",
    choice: "choice",
    digest: "digest",
    model: "kept",
    reservations: "text",
    body: "text",
  },
  history: { actor: "kept", events: "json" },
  outbox: {
    key: "kept",
    kind: "kept",
    lane: "kept",
    recipient: "kept",
    state: "kept",
    lease_owner: "kept",
    last_error: "text",
    payload: "json",
    progress: "dropped",
    fault: "kept",
  },
  wakes: { agent_id: "kept", round: "kept", failure: "text", model: "kept", output: "dropped" },
  // A rule with no text is ended.
  house_rules: { board: "kept", operator: "kept", verdict: "kept", about: "dropped", text: "dropped" },
  figures: "deleted",
  threads: { platform: "kept", channel: "kept", thread_id: "kept", state: "kept" },
  search_passages: "deleted",
  search_backlog: "deleted",
  // `eraseTexts` reaches the bulletin's rows in these two by name.
  adoption_notes: "apart",
  marks: "apart",
  migrations: "apart",
  workers: "apart",
  hosted_agents: "apart",
  tokens: "apart",
};

type Item<Value> = Value extends readonly (infer Each)[] ? Each : Value;
/** The names of the members, at any depth, that can hold any string. */
type TextMembers<Value> = Value extends object
  ? {
      [Name in keyof Value]-?: string extends Item<Value[Name]> ? Name : TextMembers<Item<Value[Name]>>;
    }[keyof Value]
  : never;
type Member = TextMembers<Bulletin | RecordedEvent | Payloads[keyof Payloads]>;

/** By its name, each member of a bulletin's state, its history and its deliveries. */
const MEMBERS: Record<Member, Fate> & Record<string, Fate> = {
  topic: "text",
  text: "text",
  note: "text",
  name: "text",
  about: "text",
  failure: "text",
  cwd: "text",
  attachments: "dropped",
  options: "choice",
  choice: "choice",
  digest: "digest",
  key: "kept",
  folder: "kept",
  otherBoards: "kept",
  followsIn: "kept",
  bulletinId: "kept",
  id: "kept",
  board: "kept",
  protocol: "kept",
  parentId: "kept",
  conditionId: "kept",
  claimId: "kept",
  agentId: "kept",
  agentIds: "kept",
  opposers: "kept",
  required: "kept",
  operator: "kept",
  guards: "kept",
  covers: "kept",
  requestMark: "kept",
  tool: "kept",
  closedNotify: "kept",
  channel: "kept",
  target: "kept",
};

/** Gives what takes the place of a value, for one bulletin. */
function createEraser({ revisions }: Bulletin): (value: unknown, fate: Fate) => unknown {
  const choices = [...new Set(revisions.flatMap(({ options }) => options))];
  const digests: string[] = [];
  const numberOf = (value: string, seen: string[]): number => seen.indexOf(value) + 1 || seen.push(value);

  function eraseWithin(value: unknown, fate: Fate = "kept"): unknown {
    if (fate === "dropped") return undefined;
    if (Array.isArray(value)) return value.map((item) => eraseWithin(item, fate));
    if (typeof value !== "object" || value === null) return erase(value, fate);
    return Object.fromEntries(
      Object.entries(value).map(([name, each]) => [name, eraseWithin(each, MEMBERS[name])]),
    );
  }

  function erase(value: unknown, fate: Fate): unknown {
    if (typeof value !== "string" || fate === "kept") return value;
    if (fate === "dropped") return null;
    if (fate === "choice") return `(erased option ${numberOf(value, choices)})`;
    if (fate === "digest") return `erased-${numberOf(value, digests)}`;
    // Damaged JSON stays damaged, and loses its words like the rest.
    return fate === "json" ? (JSON.stringify(eraseWithin(parseColumn(value, () => true))) ?? ERASED) : ERASED;
  }
  return erase;
}

/** Removes all that was written in a bulletin. Call it with the bulletin locked. */
export async function eraseTexts(tx: Tx, { seq, bulletin }: Stored): Promise<void> {
  const erase = createEraser(bulletin);
  for (const [name, columns] of Object.entries(COLUMNS)) {
    if (columns === "apart") continue;
    const table = sql.table(name);
    const ofBulletin = sql`${sql.ref(name === "bulletins" ? "seq" : "bulletin_seq")} = ${seq}`;
    if (columns === "deleted") {
      await sql`delete from ${table} where ${ofBulletin}`.execute(tx.db);
      continue;
    }
    for (const [column, fate] of Object.entries<Fate>(columns)) {
      if (fate === "kept") continue;
      const cell = sql.ref(column);
      const written = sql`${ofBulletin} and ${cell} is not null`;
      if (fate === "text" || fate === "dropped") {
        await sql`update ${table} set ${cell} = ${erase("", fate)} where ${written}`.execute(tx.db);
        continue;
      }
      const { rows } = await sql<{
        value: string;
      }>`select distinct ${cell} as value from ${table} where ${written}`.execute(tx.db);
      for (const { value } of rows)
        await sql`update ${table} set ${cell} = ${erase(value, fate)} where ${ofBulletin} and ${cell} = ${value}`.execute(
          tx.db,
        );
    }
  }
  await tx.db.deleteFrom("adoption_notes").where("bulletin_id", "=", bulletin.id).execute();
  await forgetShownAlerts(tx, seq);
  // A long daily digest is kept while its parts are sent, and it quotes each bulletin that it names.
  await tx.db
    .updateTable("outbox")
    .set({ progress: null })
    .where("kind", "=", "alert")
    .where("progress", "like", `%${bulletin.id}%`)
    .execute();
  // SQLite's index only notes that a passage has gone, and keeps its terms until it is merged.
  if (tx.engine === "sqlite")
    await sql`insert into search_index (search_index) values ('optimize')`.execute(tx.db);
}

const MOST_COPIES = 20;

/** The other bulletins that put the same question, have one of the same attachments or quote it in a claim, newest first. */
export async function findCopies({ db }: Tx, { seq, bulletin }: Stored): Promise<string[]> {
  const keys = db.selectFrom("revisions").select("text_key").where("bulletin_seq", "=", seq);
  // Context is no copy, since every review in a repository has the same AGENTS.md.
  const shared = bulletin.revisions.flatMap(({ attachments = [] }) =>
    attachments.flatMap(({ context, digest }) => (context ? digest : [])),
  );
  const digests = db
    .selectFrom("attachments")
    .select("digest")
    .where("bulletin_seq", "=", seq)
    .$if(shared.length > 0, (query) => query.where("digest", "not in", shared));
  const claims = db
    .selectFrom("bulletins")
    .select("seq as bulletin_seq")
    .where("parent_id", "in", db.selectFrom("bulletins").select("id").where("seq", "=", seq))
    .where("state", "like", '%"claim":{"conditionId"%')
    .where("state", "not like", '%"erasedAtMs":%');
  const copies = db
    .selectFrom("revisions")
    .select("bulletin_seq")
    .where("text_key", "in", keys)
    .where("body", "!=", ERASED)
    .union(claims)
    .union(db.selectFrom("attachments").select("bulletin_seq").where("digest", "in", digests));
  const rows = await db
    .selectFrom("bulletins")
    .select("id")
    .where("seq", "in", copies)
    .where("seq", "!=", seq)
    .orderBy("seq", "desc")
    .limit(MOST_COPIES)
    .execute();
  return rows.map(({ id }) => id);
}
