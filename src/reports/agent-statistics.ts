import { type Actor, type Bulletin, revisionOf, type Round, type Vote } from "../core/bulletin.ts";
import { protocolOf } from "../core/protocols/index.ts";
import { countedVotes, moreThanHalf } from "../core/tally.ts";
import { sightOf } from "../core/visibility.ts";
import type { Change } from "../store/history.ts";
import type { Stored } from "../store/load-bulletins.ts";
import type { Stance } from "../views/record.ts";
import { type Counters, summarizeDurations, rateOf } from "./counters.ts";
import { acrossRounds, namedIn, noPositions, roundsOf, sameStance } from "./rounds.ts";
import type { AgentStatistics } from "./schemas.ts";

export type AgentCounter = Omit<AgentStatistics, "agentId" | "answerRate" | "delay" | "moveRate"> & {
  delaysMs: number[];
};

export const newAgentCounter = (): AgentCounter => ({
  asked: 0,
  answered: 0,
  delaysMs: [],
  positions: noPositions(),
  inMinority: 0,
  movedToMajority: 0,
  wakes: 0,
  tokens: null,
});

/** Whether silence counts against an agent: not while it has time left, nor if someone closed the bulletin early. */
function ranOut(bulletin: Bulletin, round: Round, changes: Change[]): boolean {
  if (round !== bulletin.round) return true;
  if (!bulletin.closure) return bulletin.waitingOn !== "subscribers";
  const ending = changes.findLast(({ events }) => events.some(({ type }) => type === "closed"));
  return !ending?.actor || changes.some(({ events }) => events.some(({ type }) => type === "escalated"));
}

function countTurnout(agents: Counters<string, AgentCounter>, bulletin: Bulletin, changes: Change[]): void {
  for (const round of roundsOf(bulletin)) {
    const answered = new Set(countedVotes(bulletin, round).map(({ agentId }) => agentId));
    const over = ranOut(bulletin, round, changes);
    for (const { agentId, joinedIn, active } of bulletin.subscribers) {
      if (!active || (round === "discussion" && joinedIn === "critique")) continue;
      const agent = agents.of(agentId);
      if (answered.has(agentId)) agent.answered += 1;
      if (answered.has(agentId) || over) agent.asked += 1;
    }
  }
}

/** When the agent was last asked before it answered. Unknown for an imported critique. */
function askedAtMs(bulletin: Bulletin, vote: Vote, changes: Change[]): number | undefined {
  const asking = changes.findLast(
    ({ atMs, events }) =>
      atMs <= vote.atMs &&
      events.some(
        (event) =>
          (event.type === "amended" && event.revision === vote.revision) ||
          ((event.type === "critique_opened" || event.type === "contested") && vote.round === "critique") ||
          (event.type === "subscribed" && event.agentIds.includes(vote.agentId)),
      ),
  );
  return asking?.atMs ?? (vote.round === "discussion" ? bulletin.createdAtMs : undefined);
}

function majorityOf(bulletin: Bulletin): Stance | undefined {
  const voters = countedVotes(bulletin, "discussion").filter(({ position }) => position !== "abstain");
  const holders = new Map<string, number>();
  return voters.find(({ position, choice }) => {
    const count = (holders.get(`${position} ${choice}`) ?? 0) + 1;
    holders.set(`${position} ${choice}`, count);
    return moreThanHalf(count, voters.length);
  });
}

function countMoves(agents: Counters<string, AgentCounter>, bulletin: Bulletin, named: Vote[]): void {
  // After an amendment, a changed position may be due to the new text and not to the majority.
  const majority = bulletin.discussedRevision === revisionOf(bulletin) && majorityOf(bulletin);
  if (!majority) return;
  for (const { agentId, from, to } of acrossRounds(bulletin, named)) {
    if (from.position === "abstain" || sameStance(from, majority)) continue;
    agents.of(agentId).inMinority += 1;
    if (sameStance(to, majority)) agents.of(agentId).movedToMajority += 1;
  }
}

export function countAgents(
  agents: Counters<string, AgentCounter>,
  { bulletin, salt }: Stored,
  changes: Change[],
  reader: Actor,
): void {
  if (!protocolOf(bulletin).asksForAnswers) return;
  countTurnout(agents, bulletin, changes);
  const named = namedIn(sightOf(bulletin, bulletin.votes, reader, salt));
  for (const vote of named) {
    const agent = agents.of(vote.agentId);
    const sinceMs = askedAtMs(bulletin, vote, changes);
    if (sinceMs !== undefined) agent.delaysMs.push(vote.atMs - sinceMs);
    if (vote.position) agent.positions[vote.position] += 1;
  }
  countMoves(agents, bulletin, named);
}

export const summarizeAgent = (agentId: string, { delaysMs, ...counts }: AgentCounter): AgentStatistics => ({
  agentId,
  ...counts,
  answerRate: rateOf(counts.answered, counts.asked),
  delay: summarizeDurations(delaysMs),
  moveRate: rateOf(counts.movedToMajority, counts.inMinority),
});
