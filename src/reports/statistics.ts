import type { Bulletin } from "../core/bulletin.ts";
import type { RecordedEvent } from "../core/events.ts";
import { DAY_MS } from "../core/policy.ts";
import type { ProtocolName } from "../core/protocols/index.ts";
import { keysInScope } from "../search/keys.ts";
import type { Scope } from "../search/scope.ts";
import { stepsOn } from "../search/steps.ts";
import type { Change } from "../store/history.ts";
import { type Counted, loadCounted } from "../store/load-statistics.ts";
import type { Store } from "../store/store.ts";
import { isUsageHidden, Meter } from "../views/bill.ts";
import { type AgentCounter, countAgents, newAgentCounter, summarizeAgent } from "./agent-statistics.ts";
import { Counters, rateOf, summarizeDurations } from "./counters.ts";
import { endedWithNoHuman, wasChangedByObjection } from "./endings.ts";
import { listNamedVotes } from "./rounds.ts";
import type { OutcomeStatistics, Statistics } from "./schemas.ts";

const PAGE_SIZE = 250;
const TURNING_POINTS = new Set<RecordedEvent["type"]>([
  "critique_opened",
  "contested",
  "amended",
  "subscribed",
  "unsubscribed",
  "round_reopened",
  "escalated",
  "closed",
]);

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

const isEscalation = (event: RecordedEvent) => event.type === "escalated";

function countOutcome(counters: OutcomeCounter[], bulletin: Bulletin, changes: Change[]): void {
  const { closure, createdAtMs } = bulletin;
  const hadNoHuman = endedWithNoHuman(bulletin, changes);
  const wasChanged = wasChangedByObjection(bulletin);
  const escalation = changes
    .findLast(({ events }) => events.some(isEscalation))
    ?.events.findLast(isEscalation);
  for (const counter of counters) {
    counter.posted += 1;
    if (hadNoHuman) counter.endedWithNoHuman += 1;
    if (wasChanged) counter.changedByObjection += 1;
    if (closure) {
      counter.resolutions[closure.resolution] = (counter.resolutions[closure.resolution] ?? 0) + 1;
      counter.timesToCloseMs.push(closure.atMs - createdAtMs);
    }
    if (escalation) {
      counter.escalated += 1;
      counter.escalationReasons[escalation.reason] = (counter.escalationReasons[escalation.reason] ?? 0) + 1;
    }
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

const isTurningPoint = ({ events }: Change): boolean => events.some(({ type }) => TURNING_POINTS.has(type));

const countDays = (ms: number): number => Math.floor(ms / DAY_MS);
const formatDay = (days: number): string => new Date(days * DAY_MS).toISOString().slice(0, 10);

/** Reads every bulletin in scope once, a page at a time. */
export async function computeStatistics(store: Store, scope: Scope): Promise<Statistics> {
  const { reader } = scope;
  const step = stepsOn(store);
  const keysAfter = (after: number) => keysInScope(step, scope, { after }, PAGE_SIZE);
  const total = newOutcomeCounter();
  const meter = new Meter();
  const protocols = new Counters<ProtocolName, OutcomeCounter>(newOutcomeCounter);
  const days = new Counters<number, { posted: number; meter: Meter }>(() => ({
    posted: 0,
    meter: new Meter(),
  }));
  const agents = new Counters<string, AgentCounter>(newAgentCounter);
  const damaged: string[] = [];

  function count({ bulletin, salt, wakes, changes: all }: Counted): void {
    const changes = all.filter(isTurningPoint);
    countOutcome([total, protocols.of(bulletin.protocol)], bulletin, changes);
    days.of(countDays(bulletin.createdAtMs)).posted += 1;
    countAgents(agents, bulletin, listNamedVotes(bulletin, reader, salt), changes);
    const hidden = isUsageHidden(bulletin, reader);
    for (const wake of wakes) {
      const spending = hidden ? null : wake;
      meter.charge(spending);
      days.of(countDays(wake.startedAtMs)).meter.charge(spending);
      agents.of(wake.agentId).meter.charge(spending);
    }
  }

  for (let seqs = await keysAfter(0); seqs.length > 0; seqs = await keysAfter(Math.max(...seqs))) {
    const page = await step((tx) => loadCounted(tx, seqs));
    damaged.push(...page.damaged);
    for (const each of page.counted) count(each);
  }

  return {
    total: { ...summarizeOutcomes(total), ...meter.read() },
    protocols: protocols.sorted().map(([protocol, counter]) => ({ protocol, ...summarizeOutcomes(counter) })),
    days: days
      .sorted()
      .map(([day, each]) => ({ day: formatDay(day), posted: each.posted, ...each.meter.read() })),
    agents: agents.sorted().map(([agentId, counter]) => summarizeAgent(agentId, counter)),
    ...(damaged.length > 0 && { damaged }),
  };
}
