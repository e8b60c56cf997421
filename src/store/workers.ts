import type { Tx } from "./store.ts";

export const HEARTBEAT_MS = 10_000;
/** How long a silent worker counts as alive, and keeps its leases. */
export const LEASE_MS = 3 * HEARTBEAT_MS;

export interface WorkerPresence {
  id: string;
  role: string;
  /** What it can deliver, and whatever else `doctor` should know of it. */
  facts: Record<string, unknown>;
}

/** Whom one of a worker's couriers can wake now. */
export interface Reach {
  agents: string[];
  busy: string[];
  /** Only for this bulletin. */
  bulletinSeq?: number | undefined;
  /** The worker's machine. It takes no bulletin that is about a repository on another. */
  host?: string | undefined;
}

export async function recordWorker({ db, nowMs }: Tx, { id, role, facts }: WorkerPresence): Promise<void> {
  const seen = { seen_at: nowMs, facts: JSON.stringify(facts) };
  await db
    .insertInto("workers")
    .values({ id, role, ...seen })
    .onConflict((conflict) => conflict.column("id").doUpdateSet(seen))
    .execute();
}

export async function removeWorker({ db, nowMs }: Tx, id: string): Promise<void> {
  await db
    .deleteFrom("workers")
    .where((eb) => eb.or([eb("id", "=", id), eb("seen_at", "<", nowMs - LEASE_MS)]))
    .execute();
}

export const removeAllWorkers = ({ db }: Tx) => db.deleteFrom("workers").execute();

export async function listLiveWorkers({ db, nowMs }: Tx): Promise<WorkerPresence[]> {
  const rows = await db
    .selectFrom("workers")
    .selectAll()
    .where("seen_at", ">=", nowMs - LEASE_MS)
    .execute();
  return rows.map(({ id, role, facts }) => ({
    id,
    role,
    facts: JSON.parse(facts) as Record<string, unknown>,
  }));
}

export const listReaches = async (tx: Tx): Promise<Reach[]> =>
  (await listLiveWorkers(tx)).flatMap(({ facts }) => (facts.reaches as Reach[] | undefined) ?? []);

export interface HostedAgent {
  id: string;
  about: string | null;
}

export function loadHostedAgents({ db }: Tx, host?: string): Promise<HostedAgent[]> {
  const all = db.selectFrom("hosted_agents").select(["agent_id as id", "about"]).orderBy("host");
  return (host === undefined ? all : all.where("host", "=", host)).execute();
}

export async function listHostedAgents({ db }: Tx): Promise<string[]> {
  const rows = await db.selectFrom("hosted_agents").select("agent_id").distinct().execute();
  return rows.map((row) => row.agent_id).toSorted();
}

export async function replaceHostedAgents(
  tx: Tx,
  host: string,
  agentIds: string[],
  abouts: ReadonlyMap<string, string | null> = new Map(),
): Promise<void> {
  const { db } = tx;
  await tx.lock("hosted_agents");
  await db.deleteFrom("hosted_agents").where("host", "=", host).execute();
  const rows = [...new Set(agentIds)].map((id) => ({ host, agent_id: id, about: abouts.get(id) ?? null }));
  if (rows.length > 0) await db.insertInto("hosted_agents").values(rows).execute();
}

/**
 * Release 1.0.0 filed a gateway's agents under `HOSTNAME:STATE_DIR`. Those with this folder and one of
 * these agents are this gateway under its former names.
 */
export async function removeFormerHosts({ db }: Tx, stateDir: string, agentIds: string[]): Promise<void> {
  const rows = await db.selectFrom("hosted_agents").selectAll().execute();
  const former = rows.filter((row) => row.host.endsWith(`:${stateDir}`) && agentIds.includes(row.agent_id));
  for (const host of new Set(former.map((row) => row.host)))
    await db.deleteFrom("hosted_agents").where("host", "=", host).execute();
}
