import { isUsageHidden, Meter } from "../account/views/wake.ts";
import { BulletinError } from "../common/errors.ts";
import type { Actor } from "../core/bulletin.ts";
import { DAY_MS } from "../core/policy.ts";
import { keysInScope } from "../search/keys.ts";
import type { Scope } from "../search/scope.ts";
import { stepsOn } from "../search/steps.ts";
import {
  type CountedWake,
  loadCounted,
  loadCountedWakes,
  loadFigures,
  loadVersions,
  saveFigures,
} from "../store/load-statistics.ts";
import { isTime } from "../store/shapes.ts";
import type { Store, Tx } from "../store/store.ts";
import type { FiguresTable } from "../store/tables.ts";
import { addAgentFigures, type AgentCounter, hasAnswered, newAgentCounter } from "./agent-figures.ts";
import { Counters, rateOf, summarizeDurations } from "./counters.ts";
import { type Figures, isSettled, measureBulletin, parseFigures } from "./figures.ts";
import type { AgentStatistics, OutcomeStatistics, Statistics } from "./schemas.ts";

interface Page {
  bulletins: Figures[];
  wakes: CountedWake[];
  /** The keys of the bulletins whose usage the reader may not see. */
  hidden: Set<number>;
  damaged: string[];
  /** Figures that were worked out now, and would serve the next reader. */
  toKeep: FiguresTable[];
}

/** Takes the figures that were kept, and works out the rest. */
export async function readFigures(tx: Tx, seqs: number[], reader: Actor): Promise<Page> {
  const wakes = await loadCountedWakes(tx, seqs);
  const badlyTimed = new Set(wakes.filter(({ startedAtMs }) => !isTime(startedAtMs)).map(({ seq }) => seq));
  const page: Omit<Page, "bulletins" | "wakes"> = { hidden: new Set(), damaged: [], toKeep: [] };
  const bySeq = new Map<number, Figures>();
  for (const { bulletin_seq: seq, json } of await loadFigures(tx, seqs)) {
    const figures = parseFigures(json);
    if (figures && !badlyTimed.has(seq)) bySeq.set(seq, figures);
  }

  const rest = seqs.filter((seq) => !bySeq.has(seq));
  if (rest.length > 0) {
    const { counted, damaged } = await loadCounted(tx, rest);
    const versions = await loadVersions(tx, rest);
    page.damaged = damaged;
    for (const each of counted) {
      const { seq, bulletin } = each;
      if (badlyTimed.has(seq)) {
        damaged.push(bulletin.id);
        continue;
      }
      const figures = measureBulletin(each, reader);
      bySeq.set(seq, figures);
      if (isUsageHidden(bulletin, reader)) page.hidden.add(seq);
      if (isSettled(bulletin))
        page.toKeep.push({
          bulletin_seq: seq,
          version: versions.get(seq) ?? 0,
          json: JSON.stringify(figures),
        });
    }
  }
  return { ...page, bulletins: [...bySeq.values()], wakes: wakes.filter(({ seq }) => bySeq.has(seq)) };
}

const PAGE_SIZE = 500;
/** Fewer are quicker to work out again than to write. */
const LEAST_TO_KEEP = 100;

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
  neededHuman: 0,
  changedByObjection: 0,
});

function addOutcome(counter: OutcomeCounter, figures: Figures): void {
  const [, , resolution, timeToCloseMs, escalationReason, hadNoHuman, wasChanged, agents] = figures;
  counter.posted += 1;
  // One that nobody answered, or that only ran out of time, says nothing of what agents can settle.
  if (resolution !== "stale" && agents.some(hasAnswered)) counter.endedWithNoHuman += hadNoHuman;
  if (!hadNoHuman && (resolution !== null || escalationReason !== null)) counter.neededHuman += 1;
  counter.changedByObjection += wasChanged;
  if (resolution !== null) {
    counter.resolutions[resolution] = (counter.resolutions[resolution] ?? 0) + 1;
    counter.timesToCloseMs.push(timeToCloseMs);
  }
  if (escalationReason !== null) {
    counter.escalated += 1;
    counter.escalationReasons[escalationReason] = (counter.escalationReasons[escalationReason] ?? 0) + 1;
  }
}

const summarizeOutcomes = ({ timesToCloseMs, ...counts }: OutcomeCounter): OutcomeStatistics => ({
  ...counts,
  open: counts.posted - timesToCloseMs.length,
  closed: timesToCloseMs.length,
  timeToClose: summarizeDurations(timesToCloseMs),
  escalationRate: rateOf(counts.escalated, counts.posted),
  noHumanRate: rateOf(counts.endedWithNoHuman, counts.endedWithNoHuman + counts.neededHuman),
});

const summarizeAgent = (
  agentId: string,
  { delaysMs, ...counts }: AgentCounter,
  meter: Meter,
): AgentStatistics => ({
  agentId,
  ...counts,
  ...meter.read(),
  answerRate: rateOf(counts.answered, counts.asked),
  delay: summarizeDurations(delaysMs),
  moveRate: rateOf(counts.movedToMajority, counts.inMinority),
});

/** False if the database takes no writes just now. That only makes the next reader slower. */
async function keepFigures(store: Store, rows: FiguresTable[]): Promise<boolean> {
  try {
    if (rows.length >= LEAST_TO_KEEP) await store.write((tx) => saveFigures(tx, rows));
    return true;
  } catch (error) {
    if (error instanceof BulletinError) return false;
    throw error;
  }
}

const countDays = (ms: number): number => Math.floor(ms / DAY_MS);
const formatDay = (days: number): string => new Date(days * DAY_MS).toISOString().slice(0, 10);

/** Reads every bulletin in scope once, a page at a time. */
export async function computeStatistics(store: Store, scope: Scope): Promise<Statistics> {
  const step = stepsOn(store);
  const keysAfter = (after: number) => keysInScope(step, scope, { after }, PAGE_SIZE);
  const total = newOutcomeCounter();
  const meter = new Meter();
  const protocols = new Counters<string, OutcomeCounter>(newOutcomeCounter);
  const days = new Counters<number, { posted: number; meter: Meter }>(() => ({
    posted: 0,
    meter: new Meter(),
  }));
  const agents = new Counters<string, { counter: AgentCounter; meter: Meter }>(() => ({
    counter: newAgentCounter(),
    meter: new Meter(),
  }));
  const damaged: string[] = [];

  function addPage(page: Page): void {
    damaged.push(...page.damaged);
    for (const figures of page.bulletins) {
      const [protocol, postedAtMs, , , , , , ofAgents] = figures;
      addOutcome(total, figures);
      addOutcome(protocols.of(protocol), figures);
      days.of(countDays(postedAtMs)).posted += 1;
      for (const each of ofAgents) addAgentFigures(agents.of(each[0]).counter, each);
    }
    for (const wake of page.wakes) {
      const spending = page.hidden.has(wake.seq) ? null : wake;
      meter.charge(spending);
      days.of(countDays(wake.startedAtMs)).meter.charge(spending);
      agents.of(wake.agentId).meter.charge(spending);
    }
  }

  let canWrite = true;
  for (let seqs = await keysAfter(0); seqs.length > 0; seqs = await keysAfter(Math.max(...seqs))) {
    const page = await step((tx) => readFigures(tx, seqs, scope.reader));
    addPage(page);
    canWrite &&= await keepFigures(store, page.toKeep);
  }

  return {
    total: { ...summarizeOutcomes(total), ...meter.read() },
    protocols: protocols.sorted().map(([protocol, counter]) => ({ protocol, ...summarizeOutcomes(counter) })),
    days: days
      .sorted()
      .map(([day, each]) => ({ day: formatDay(day), posted: each.posted, ...each.meter.read() })),
    agents: agents.sorted().map(([agentId, each]) => summarizeAgent(agentId, each.counter, each.meter)),
    ...(damaged.length > 0 && { damaged }),
  };
}
