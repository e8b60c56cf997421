import { CompiledQuery } from "kysely";
import type { World } from "./world.ts";

/** A time in the store after which a worker may have something to do. */
export interface Due {
  kind: string;
  atMs: number;
}

// Compiled once, since it runs after every write.
const PEEK = CompiledQuery.raw(`
  select 'history' as kind, max(id) as atMs from history
  union all select 'deadline', next_due_at from bulletins where next_due_at is not null
  union all select kind, max(due_at, lease_until) from outbox where state = 'pending'
  union all select 'deadline', finished_at from outbox where state = 'dead' and kind = 'wake'
  union all select 'patience', patient_until from outbox where state = 'pending'`);

/** Brings `world.due` up to date, and gives the id of the latest change. */
export async function peek(world: World): Promise<number> {
  const { rows } = await world.store.read(({ db }) => db.executeQuery<Due>(PEEK));
  world.due = rows.slice(1);
  return rows[0]!.atMs ?? 0;
}

// A real worker looks every second. These leave out only the looks that could find nothing.

export const isDue = (world: World, kinds: string[]): boolean =>
  world.due.some(({ kind, atMs }) => kinds.includes(kind) && atMs <= world.nowMs);

export const msUntilNextDue = (world: World): number =>
  Math.min(...world.due.map(({ atMs }) => atMs - world.nowMs).filter((ms) => ms > 0));
