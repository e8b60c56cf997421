import type { Bulletin } from "../core/bulletin.ts";
import type { RecordedEvent } from "../core/events.ts";
import type { ProtocolName } from "../core/protocols/index.ts";
import { keysInScope } from "../search/keys.ts";
import type { Scope } from "../search/scope.ts";
import { stepsOn } from "../search/steps.ts";
import { type Change, loadHistoryRows, readChange } from "../store/history.ts";
import { loadReadable } from "../store/load-bulletins.ts";
import { isTime } from "../store/shapes.ts";
import type { Store, Tx } from "../store/store.ts";
import { loadWakeCosts } from "../store/wakes.ts";
import { summarizeAgent, countAgents, newAgentCounter } from "./agent-statistics.ts";
import { type Bill, charge, Counters, summarizeDurations, rateOf } from "./counters.ts";
import { endedWithNoHuman, wasChangedByObjection } from "./endings.ts";
import type { DayStatistics, OutcomeStatistics, Statistics } from "./schemas.ts";

const PAGE_SIZE = 100;
const TURNING_POINTS: RecordedEvent["type"][] = [
  "critique_opened",
  "contested",
  "amended",
  "subscribed",
  "unsubscribed",
  "round_reopened",
  "escalated",
  "closed",
];

type OutcomeCounter = Omit<
  OutcomeStatistics,
  "open" | "closed" | "timeToClose" | "escalationRate" | "noHumanRate"
> & {
  timesToCloseMs: number[];
};

const newOutcomeCounter = (): OutcomeCounter => ({
  posted: 0,
  resolutions: {},
  timesToCloseMs: [],
  escalated: 0,
  escalationReasons: {},
  endedWithNoHuman: 0,
  changedByObjection: 0,
});

function countOutcome(counter: OutcomeCounter, bulletin: Bulletin, changes: Change[]): void {
  const { closure, createdAtMs } = bulletin;
  counter.posted += 1;
  if (endedWithNoHuman(bulletin, changes)) counter.endedWithNoHuman += 1;
  if (wasChangedByObjection(bulletin)) counter.changedByObjection += 1;
  if (closure) {
    counter.resolutions[closure.resolution] = (counter.resolutions[closure.resolution] ?? 0) + 1;
    counter.timesToCloseMs.push(closure.atMs - createdAtMs);
  }
  const escalation = changes.flatMap(({ events }) => events).findLast((event) => event.type === "escalated");
  if (escalation) {
    counter.escalated += 1;
    counter.escalationReasons[escalation.reason] = (counter.escalationReasons[escalation.reason] ?? 0) + 1;
  }
}

const summarizeOutcomes = ({ timesToCloseMs, ...counts }: OutcomeCounter): OutcomeStatistics => ({
  ...counts,
  open: counts.posted - timesToCloseMs.length,
  closed: timesToCloseMs.length,
  timeToClose: summarizeDurations(timesToCloseMs),
  escalationRate: rateOf(counts.escalated, counts.posted),
  noHumanRate: rateOf(counts.endedWithNoHuman, timesToCloseMs.length),
});

/** A bulletin with a damaged row gets no entry. */
async function loadTurningPoints(tx: Tx, seqs: number[]): Promise<Map<number, Change[]>> {
  const rows = await loadHistoryRows(tx, seqs, TURNING_POINTS);
  const changes = new Map(seqs.map((seq): [number, Change[]] => [seq, []]));
  for (const row of rows) {
    const change = readChange(row);
    if (!change) changes.delete(row.bulletin_seq);
    else if (change.events.some(({ type }) => TURNING_POINTS.includes(type)))
      changes.get(change.seq)?.push(change);
  }
  return changes;
}

async function loadPage(tx: Tx, seqs: number[]) {
  const { readable, damaged } = await loadReadable(tx, seqs);
  const changes = await loadTurningPoints(tx, seqs);
  const wakes = await loadWakeCosts(tx, seqs);
  for (const wake of wakes) if (!isTime(wake.started_at)) changes.delete(wake.bulletin_seq);
  for (const { seq } of damaged) changes.delete(seq);
  const unsound = readable.filter(({ seq }) => !changes.has(seq)).map(({ bulletin }) => bulletin);
  return {
    bulletins: readable.filter(({ seq }) => changes.has(seq)),
    changes,
    wakes: wakes.filter((wake) => changes.has(wake.bulletin_seq)),
    damaged: [...damaged, ...unsound].map(({ id }) => id),
  };
}

const dayOf = (ms: number): string => new Date(ms).toISOString().slice(0, 10);

/** Reads every bulletin in scope once, a page at a time. */
export async function computeStatistics(store: Store, scope: Scope): Promise<Statistics> {
  const step = stepsOn(store);
  const keysAfter = (after: number) => keysInScope(step, scope, { after }, PAGE_SIZE);
  const total = newOutcomeCounter();
  const bill: Bill = { wakes: 0, tokens: null };
  const protocols = new Counters<ProtocolName, OutcomeCounter>(newOutcomeCounter);
  const days = new Counters<string, Omit<DayStatistics, "day">>(() => ({
    posted: 0,
    wakes: 0,
    tokens: null,
  }));
  const agents = new Counters(newAgentCounter);
  const damaged: string[] = [];

  for (let seqs = await keysAfter(0); seqs.length > 0; seqs = await keysAfter(Math.max(...seqs))) {
    const page = await step((tx) => loadPage(tx, seqs));
    damaged.push(...page.damaged);
    for (const stored of page.bulletins) {
      const { bulletin } = stored;
      const changes = page.changes.get(stored.seq) ?? [];
      for (const counter of [total, protocols.of(bulletin.protocol)])
        countOutcome(counter, bulletin, changes);
      days.of(dayOf(bulletin.createdAtMs)).posted += 1;
      countAgents(agents, stored, changes, scope.reader);
    }
    for (const wake of page.wakes) {
      for (const payer of [bill, days.of(dayOf(wake.started_at)), agents.of(wake.agent_id)])
        charge(payer, wake.tokens);
    }
  }

  return {
    total: { ...summarizeOutcomes(total), ...bill },
    protocols: protocols.sorted().map(([protocol, counter]) => ({ protocol, ...summarizeOutcomes(counter) })),
    days: days.sorted().map(([day, counts]) => ({ day, ...counts })),
    agents: agents.sorted().map(([agentId, counter]) => summarizeAgent(agentId, counter)),
    ...(damaged.length > 0 && { damaged }),
  };
}
