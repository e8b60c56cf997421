import type { Stance } from "../account/views/record.ts";
import { type Bulletin, revisionOf, type Round, type Vote } from "../core/bulletin.ts";
import { protocolOf } from "../core/protocols/index.ts";
import { countedVotes, moreThanHalf, withoutReplaced } from "../core/tally.ts";
import type { Change } from "../store/history.ts";
import { Counters, noPositions, sameStance } from "./counters.ts";

/** What one bulletin adds to one agent's statistics. */
export type AgentFigures = [
  agentId: string,
  asked: number,
  answered: number,
  align: number,
  partial: number,
  oppose: number,
  abstain: number,
  inMinority: number,
  movedToMajority: number,
  delaysMs: number[],
  choseOption: number,
];

/** False too for figures that an earlier release kept, which are then worked out again. */
export const isAgentFigures = (value: unknown): boolean =>
  Array.isArray(value) &&
  typeof value[0] === "string" &&
  Array.isArray(value[9]) &&
  typeof value[10] === "number";

export const newAgentCounter = () => ({
  asked: 0,
  answered: 0,
  delaysMs: [] as number[],
  positions: noPositions(),
  choseOption: 0,
  inMinority: 0,
  movedToMajority: 0,
});
export type AgentCounter = ReturnType<typeof newAgentCounter>;
type Agents = Counters<string, AgentCounter>;

/** Whether silence counts against an agent: not while it has time left, nor if someone closed the bulletin early. */
function ranOut(bulletin: Bulletin, round: Round, changes: Change[]): boolean {
  if (round !== bulletin.round) return true;
  if (!bulletin.closure) return bulletin.waitingOn !== "subscribers";
  const ending = changes.findLast(({ events }) => events.some(({ type }) => type === "closed"));
  return !ending?.actor || changes.some(({ events }) => events.some(({ type }) => type === "escalated"));
}

function countTurnout(
  agents: Agents,
  bulletin: Bulletin,
  round: Round,
  counted: Vote[],
  changes: Change[],
): void {
  const answered = new Set(counted.map(({ agentId }) => agentId));
  const over = ranOut(bulletin, round, changes);
  for (const { agentId, joinedIn, active } of bulletin.subscribers) {
    if (!active || (round === "discussion" && joinedIn === "critique")) continue;
    const agent = agents.of(agentId);
    const isIn = answered.has(agentId);
    if (isIn) agent.answered += 1;
    if (isIn || over) agent.asked += 1;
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

function findMajority(responses: Vote[]): Stance | undefined {
  const voters = responses.filter(({ position }) => position !== "abstain");
  const holders = new Map<string, number>();
  return voters.find(({ position, choice }) => {
    const count = (holders.get(`${position} ${choice}`) ?? 0) + 1;
    holders.set(`${position} ${choice}`, count);
    return moreThanHalf(count, voters.length);
  });
}

function countMoves(agents: Agents, responses: Vote[], critiques: Vote[], named: Vote[]): void {
  const majority = findMajority(responses);
  if (!majority) return;
  const minority = responses.filter((vote) => vote.position !== "abstain" && !sameStance(vote, majority));
  if (minority.length === 0) return;
  const isNamed = new Set(named);
  const later = new Map(critiques.map((vote) => [vote.agentId, vote]));
  for (const response of minority) {
    const critique = later.get(response.agentId);
    if (!critique || !isNamed.has(response) || !isNamed.has(critique)) continue;
    const agent = agents.of(response.agentId);
    agent.inMinority += 1;
    if (sameStance(critique, majority)) agent.movedToMajority += 1;
  }
}

/** `named` are the votes that the reader may both see and put a name to. */
export function measureAgents(bulletin: Bulletin, named: Vote[], changes: Change[]): AgentFigures[] {
  if (!protocolOf(bulletin).asksForAnswers) return [];
  const agents: Agents = new Counters(newAgentCounter);
  const responses = countedVotes(bulletin, "discussion");
  countTurnout(agents, bulletin, "discussion", responses, changes);
  if (bulletin.round === "critique") {
    const critiques = countedVotes(bulletin, "critique");
    countTurnout(agents, bulletin, "critique", critiques, changes);
    // After an amendment, a changed position may be due to the new text and not to the majority.
    if (bulletin.discussedRevision === revisionOf(bulletin)) countMoves(agents, responses, critiques, named);
  }
  for (const vote of withoutReplaced(named)) {
    const agent = agents.of(vote.agentId);
    const sinceMs = askedAtMs(bulletin, vote, changes);
    if (sinceMs !== undefined) agent.delaysMs.push(vote.atMs - sinceMs);
    if (vote.position) agent.positions[vote.position] += 1;
    if (vote.position === "align" && vote.choice !== null) agent.choseOption += 1;
  }
  return agents
    .sorted()
    .map(([agentId, { asked, answered, positions, inMinority, movedToMajority, delaysMs, choseOption }]) => {
      const { align, partial, oppose, abstain } = positions;
      return [
        agentId,
        asked,
        answered,
        align,
        partial,
        oppose,
        abstain,
        inMinority,
        movedToMajority,
        delaysMs,
        choseOption,
      ];
    });
}

export const hasAnswered = ([, , , align, partial, oppose, abstain]: AgentFigures): boolean =>
  align + partial + oppose + abstain > 0;

export function addAgentFigures(agent: AgentCounter, figures: AgentFigures): void {
  const [
    ,
    asked,
    answered,
    align,
    partial,
    oppose,
    abstain,
    inMinority,
    movedToMajority,
    delaysMs,
    choseOption,
  ] = figures;
  agent.choseOption += choseOption;
  agent.asked += asked;
  agent.answered += answered;
  agent.positions.align += align;
  agent.positions.partial += partial;
  agent.positions.oppose += oppose;
  agent.positions.abstain += abstain;
  agent.inMinority += inMinority;
  agent.movedToMajority += movedToMajority;
  for (const delayMs of delaysMs) agent.delaysMs.push(delayMs);
}
