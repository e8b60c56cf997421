import { plural } from "../../account/phrases.ts";
import { gist } from "../../account/quotes.ts";
import { listLate } from "../../account/votes.ts";
import { readSummaries } from "../access/visibility.ts";
import { type KnownAgents, loadKnownAgents } from "../access/agents.ts";
import { type Context, readerOf } from "../board.ts";
import { defineOperation } from "../operation.ts";
import { clip } from "../../common/clip.ts";
import { hasWaker } from "../../config/outside-agents.ts";
import { listClosures } from "../../config/settings.ts";
import { closedInFavour } from "../../core/bulletin.ts";
import {
  countOwed,
  countWithOpenConditions,
  findOpposedLate,
  findRuledWithConditions,
  findWaitingOnOperators,
  findWakeFailures,
} from "../../store/attention.ts";
import { firstPage, listWaitingOn, listWithOpenConditions, mergeNewest } from "../../store/list-bulletins.ts";
import { loadReadable, type Stored } from "../../store/load-bulletins.ts";
import { readMark } from "../../store/marks.ts";
import { countDeliveries, listDeliveries } from "../../store/outbox/inspect.ts";
import type { Tx } from "../../store/store.ts";
import { countWakesInLastDay, PAUSED_MARK, sumCostInLastDay } from "../../store/wakes.ts";
import { listHostedAgents, listLiveWorkers } from "../../store/workers.ts";
import { nameDamaged } from "../../account/directory.ts";
import { readDetail } from "../../account/views/detail.ts";
import { LATE_OBJECTION_LIFE_MS, readMorning } from "../../account/views/morning.ts";
import { summaryOf, timeOf } from "../../account/views/summary.ts";
import type { AnswerView, Detail } from "../../account/views/schemas.ts";
import { integer } from "../arguments/fields.ts";
import { MAX_LIMIT } from "./common-fields.ts";
import { viewDeliveries } from "./outbox.ts";

const DEFAULT_LIMIT = 10;
const MOST_ACTIVE = 5;
const MOST_EXCERPTS = 3;
const EXCERPT_CHARS = 280;

const excerpt = (answers: AnswerView[]) =>
  answers.slice(0, MOST_EXCERPTS).map((answer) => ({
    agentId: answer.agentId,
    position: answer.position,
    text: clip(gist(answer), EXCERPT_CHARS),
  }));

/** Each bulletin's summary, with what `pick` takes from its detail. */
async function readEach<More>(
  tx: Tx,
  bulletins: Stored[],
  { caller }: Context,
  pick: (detail: Detail) => More,
) {
  const read = [];
  for (const stored of bulletins)
    read.push({
      ...summaryOf(stored, caller.actor),
      ...pick(await readDetail(tx, stored, readerOf(caller))),
    });
  return read;
}

const pickStanding = (detail: Detail) => ({
  silent: detail.silent,
  late: listLate(detail),
  standingCount: detail.standing.length,
  excerpts: excerpt(detail.standing),
});

function pickLateObjections({ responses, critiques, closedAt }: Detail) {
  const objections = [...responses, ...critiques].filter(
    ({ late, position, timestamp }) => late && position === "oppose" && (timestamp ?? "") >= (closedAt ?? ""),
  );
  return { objectionCount: objections.length, excerpts: excerpt(objections) };
}

const pickOpenConditions = ({ conditions }: Detail) => ({
  conditions: conditions
    .filter(({ status }) => status === "open")
    .map((condition) => ({ ...condition, text: clip(condition.text, EXCERPT_CHARS) })),
});

/** Those with a condition that only an operator can fulfil come first, however old they are. */
async function loadConditional(tx: Tx, limit: number) {
  const ruled = await loadReadable(tx, await findRuledWithConditions(tx));
  const owed = ruled.readable.filter(({ bulletin }) =>
    bulletin.conditions.some(({ source, fulfilled }) => "operator" in source && !fulfilled),
  );
  const newest = await listWithOpenConditions(tx, null, firstPage(null, limit));
  const rest = await loadReadable(
    tx,
    newest.filter((seq) => !owed.some((each) => each.seq === seq)),
  );
  return {
    readable: [...owed, ...rest.readable].slice(0, limit),
    damaged: rest.damaged,
    operatorCount: owed.length,
  };
}

async function findUnreachable(
  tx: Tx,
  { wakeable }: KnownAgents,
  workers: string[],
  { settings, caller }: Context,
) {
  const failures = await findWakeFailures(tx);
  const stranded = new Set(workers.includes("gateway") ? [] : await listHostedAgents(tx));
  function reasonFor(agentId: string): string | null | undefined {
    if (!wakeable.has(agentId)) {
      return 'Nothing can wake it, so it must look for itself. Give it a command or a webhook under "agents" in the settings.';
    }
    if (stranded.has(agentId) && !hasWaker(settings.agents.get(agentId)))
      return "It is an OpenClaw agent, and no gateway is running. Start one.";
    const failure = failures.get(agentId);
    // It may quote what a held call's reviewer printed.
    if (failure && caller.isOverheard)
      return 'It will be woken again. For its last failure, see "bulletin outbox".';
    return failure && `It will be woken again. The last time: ${failure}`;
  }
  return (await countOwed(tx)).flatMap((debtor) => {
    const reason = reasonFor(debtor.agentId);
    return reason ? [{ ...debtor, reason }] : [];
  });
}

export const overview = defineOperation({
  description:
    "What needs an operator now: escalations, late objections, open conditions, agents that cannot be woken, and dead letters.",
  access: "operator",
  readOnly: true,
  fields: { limit: integer(`How many of each to list. Default: ${DEFAULT_LIMIT}.`, MAX_LIMIT) },
  resultSchema: async () => (await import("./overview-result.ts")).OverviewResult,
  run: (context, { limit = DEFAULT_LIMIT }) =>
    context.board.store.read(async (tx) => {
      const { board, settings } = context;
      const { seqs, count } = await findWaitingOnOperators(tx, limit);
      const page = firstPage(null, MOST_ACTIVE);
      const moving = [
        await listWaitingOn(tx, "subscribers", null, page),
        await listWaitingOn(tx, "poster", null, page),
      ];
      const active = mergeNewest(moving, MOST_ACTIVE).filter((seq) => !seqs.includes(seq));
      const known = await loadKnownAgents(tx, board, settings);
      const workers = (await listLiveWorkers(tx)).map(({ role }) => role);
      const unreachable = await findUnreachable(tx, known, workers, context);
      const deadCount = await countDeliveries(tx, "dead");
      const toDecide = await loadReadable(tx, seqs);
      const inProgress = await readSummaries(tx, active, context);
      const opposed = await loadReadable(tx, await findOpposedLate(tx, tx.nowMs - LATE_OBJECTION_LIFE_MS));
      const opposedLate = opposed.readable.filter(({ bulletin }) => closedInFavour(bulletin));
      const conditional = await loadConditional(tx, limit);
      const spent = await sumCostInLastDay(tx);
      const closedBoards = listClosures(settings);
      const result = {
        message: [
          `${plural(count, "bulletin")} to decide; ${plural(unreachable.length, "agent")} out of reach; ${plural(deadCount, "dead letter")}.`,
          ...(opposedLate.length > 0
            ? [`${plural(opposedLate.length, "bulletin")} passed and then met an objection.`]
            : []),
          ...closedBoards,
        ].join(" "),
        now: timeOf(tx.nowMs),
        morning: await readMorning(tx, readerOf(context.caller), null),
        waitingCount: count,
        waiting: await readEach(tx, toDecide.readable, context, pickStanding),
        opposedLateCount: opposedLate.length,
        opposedLate: await readEach(tx, opposedLate.slice(0, limit), context, pickLateObjections),
        conditionalCount: await countWithOpenConditions(tx),
        operatorConditionalCount: conditional.operatorCount,
        conditional: await readEach(tx, conditional.readable, context, pickOpenConditions),
        active: inProgress.summaries,
        unreachable,
        deadCount,
        dead: await viewDeliveries(tx, await listDeliveries(tx, "dead", limit), context),
        paused: (await readMark(tx, PAUSED_MARK)) !== null,
        workers,
        wakesToday: await countWakesInLastDay(tx),
        maxWakesPerDay: settings.maxWakesPerDay,
        costToday: spent.cost,
        unmeteredToday: spent.unmetered,
        maxCostPerDay: settings.maxCostPerDay,
        boards: [...settings.boards.keys()],
        agents: [...known.all].toSorted(),
        groups: [...settings.groups.keys()],
        ...(closedBoards.length > 0 && { closedBoards }),
      };
      return nameDamaged(result, [
        ...toDecide.damaged,
        ...inProgress.damaged,
        ...opposed.damaged,
        ...conditional.damaged,
      ]);
    }),
});
