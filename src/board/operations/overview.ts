import { plural } from "../../account/phrases.ts";
import { gist } from "../../account/quotes.ts";
import { readSummaries } from "../access/visibility.ts";
import { type KnownAgents, loadKnownAgents } from "../access/agents.ts";
import type { Context } from "../board.ts";
import { defineOperation } from "../operation.ts";
import { clip } from "../../common/clip.ts";
import { hasWaker } from "../../config/outside-agents.ts";
import { listClosures } from "../../config/settings.ts";
import { countOwed, findWaitingOnOperators, findWakeFailures } from "../../store/attention.ts";
import { firstPage, listWaitingOn, mergeNewest } from "../../store/list-bulletins.ts";
import { loadReadable, type Stored } from "../../store/load-bulletins.ts";
import { readMark } from "../../store/marks.ts";
import { countDeliveries, listDeliveries } from "../../store/outbox/inspect.ts";
import type { Tx } from "../../store/store.ts";
import { countWakesInLastDay, PAUSED_MARK } from "../../store/wakes.ts";
import { listHostedAgents, listLiveWorkers } from "../../store/workers.ts";
import { nameDamaged } from "../../text/damage.ts";
import { readDetail } from "../../views/detail.ts";
import { summaryOf, timeOf } from "../../views/summary.ts";
import { deliveryOf } from "./outbox.ts";

const MOST_WAITING = 10;
const MOST_ACTIVE = 5;
const MOST_DEAD = 5;
const MOST_EXCERPTS = 3;
const EXCERPT_CHARS = 280;

async function readWaiting(tx: Tx, bulletins: Stored[], { caller: { actor } }: Context) {
  const waiting = [];
  for (const stored of bulletins) {
    const { standing, silent } = await readDetail(tx, stored, actor);
    const excerpts = standing.slice(0, MOST_EXCERPTS).map((answer) => ({
      agentId: answer.agentId,
      position: answer.position,
      text: clip(gist(answer), EXCERPT_CHARS),
    }));
    waiting.push({ ...summaryOf(stored, actor), silent, standingCount: standing.length, excerpts });
  }
  return waiting;
}

async function findUnreachable(tx: Tx, { wakeable }: KnownAgents, workers: string[], { settings }: Context) {
  const failures = await findWakeFailures(tx);
  const stranded = new Set(workers.includes("gateway") ? [] : await listHostedAgents(tx));
  function reasonFor(agentId: string): string | null | undefined {
    if (!wakeable.has(agentId)) {
      return 'Nothing can wake it, so it must look for itself. Give it a command or a webhook under "agents" in the settings.';
    }
    if (stranded.has(agentId) && !hasWaker(settings.agents.get(agentId)))
      return "It is an OpenClaw agent, and no gateway is running. Start one.";
    const failure = failures.get(agentId);
    return failure && `It will be woken again. The last time: ${failure}`;
  }
  return (await countOwed(tx)).flatMap((debtor) => {
    const reason = reasonFor(debtor.agentId);
    return reason ? [{ ...debtor, reason }] : [];
  });
}

export const overview = defineOperation({
  description: "What needs an operator now: escalations, agents that cannot be woken, and dead letters.",
  access: "operator",
  readOnly: true,
  fields: {},
  resultSchema: async () => (await import("./overview-result.ts")).OverviewResult,
  run: (context) =>
    context.board.store.read(async (tx) => {
      const { board, settings } = context;
      const { seqs, count } = await findWaitingOnOperators(tx, MOST_WAITING);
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
      const closedBoards = listClosures(settings);
      const result = {
        message: [
          `${plural(count, "bulletin")} to decide; ${plural(unreachable.length, "agent")} out of reach; ${plural(deadCount, "dead letter")}.`,
          ...closedBoards,
        ].join(" "),
        now: timeOf(tx.nowMs),
        waitingCount: count,
        waiting: await readWaiting(tx, toDecide.readable, context),
        active: inProgress.summaries,
        unreachable,
        deadCount,
        dead: (await listDeliveries(tx, "dead", MOST_DEAD)).map(deliveryOf),
        paused: (await readMark(tx, PAUSED_MARK)) !== null,
        workers,
        wakesToday: await countWakesInLastDay(tx),
        maxWakesPerDay: settings.maxWakesPerDay,
        boards: [...settings.boards.keys()],
        agents: [...known.all].toSorted(),
        groups: [...settings.groups.keys()],
        ...(closedBoards.length > 0 && { closedBoards }),
      };
      return nameDamaged(result, [...toDecide.damaged, ...inProgress.damaged]);
    }),
});
