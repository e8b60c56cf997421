import { type RawBuilder, sql } from "kysely";
import type { Actor } from "../core/bulletin.ts";
import { encodeActor } from "../store/actors.ts";
import type { Boards } from "../store/find-bulletins.ts";
import type { Status } from "../store/tables.ts";

/** Which bulletins a search, a statistic or an export covers. */
export interface Scope {
  reader: Actor;
  /** Those that the reader may see, or the one asked for. */
  boards: Boards;
  status?: Status;
  protocol?: string;
  resolution?: string;
  /** Posted by this agent or put to it. Never "answered by", which would tell who is behind an alias. */
  agentId?: string;
  /** Posted at or after. */
  sinceMs?: number;
  /** Posted before. */
  untilMs?: number;
}

export const allOf = (conditions: (RawBuilder<unknown> | false)[]): RawBuilder<boolean> =>
  sql`(${sql.join([sql`true`, ...conditions.filter((condition) => condition !== false)], sql` and `)})`;

/** A condition on `bulletins`. `|| ''` and `+ 0` keep the planner on the key that callers page by. */
export function inScope(scope: Scope): RawBuilder<boolean> {
  const { boards, status, protocol, resolution, agentId, sinceMs, untilMs } = scope;
  return allOf([
    boards !== null &&
      (boards.length === 0 ? sql`false` : sql`bulletins.board || '' in (${sql.join(boards)})`),
    status !== undefined && sql`bulletins.status || '' = ${status}`,
    protocol !== undefined && sql`bulletins.protocol = ${protocol}`,
    resolution !== undefined && sql`bulletins.resolution = ${resolution}`,
    sinceMs !== undefined && sql`bulletins.created_at + 0 >= ${sinceMs}`,
    untilMs !== undefined && sql`bulletins.created_at + 0 < ${untilMs}`,
    agentId !== undefined &&
      sql`(bulletins.poster || '' = ${encodeActor({ kind: "agent", id: agentId })} or exists (
        select 1 from subscribers where subscribers.bulletin_seq = bulletins.seq and agent_id = ${agentId}))`,
  ]);
}

/** A condition on `search_passages`. It reads the answer's own flag, so sealing needs no change to the index. */
export function isReadableBy(reader: Actor): RawBuilder<boolean> {
  if (reader.kind === "operator") return sql`true`;
  return sql`(search_passages.kind <> 'answer' or (
    select sealed = 0 or agent_id = ${reader.id} from answers where answers.id = search_passages.source))`;
}
