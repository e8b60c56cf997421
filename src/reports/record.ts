import { seeBody, type Texts } from "../account/views/detail.ts";
import type { DecisionRecord, Move, RoundTally } from "../account/views/record.ts";
import type { Detail } from "../account/views/schemas.ts";
import { timeOf, viewAttachments } from "../account/views/summary.ts";
import { addUpBill, withWakeModels } from "../account/views/wake.ts";
import { describeSharedModel } from "../account/votes.ts";
import { type Bulletin, keyOf, optionsOf, type Vote } from "../core/bulletin.ts";
import { protocolOf } from "../core/protocols/index.ts";
import { byStage, countedVotes, withoutReplaced } from "../core/tally.ts";
import { type Reader, sightOf } from "../core/visibility.ts";
import type { Stored, StoredAnswer } from "../store/load-bulletins.ts";
import { Counters, namedIn, noPositions, sameStance, stanceOf } from "./counters.ts";

function roundTallyOf(bulletin: Bulletin, votes: Vote[]): RoundTally | null {
  const [first] = votes;
  if (!first) return null;
  const count = noPositions();
  for (const { position } of votes) if (position) count[position] += 1;
  const choices = optionsOf(bulletin, first.revision).map((option) => ({
    option,
    count: votes.filter(({ choice }) => choice === option).length,
    partial: votes.filter(({ choice, position }) => choice === option && position === "partial").length,
  }));
  return { round: first.round, revision: first.revision, ...count, choices };
}

const inOrder = (votes: Vote[]): Vote[] =>
  withoutReplaced(votes.filter(({ late }) => !late)).toSorted(byStage);

function firstVotes(bulletin: Bulletin): Vote[] {
  const votes = inOrder(bulletin.votes);
  return votes.filter((vote) => byStage(vote, votes[0] ?? vote) === 0);
}

/** From each agent's first position to its last, where they differ. */
function movesAmong(votes: Vote[]): Move[] {
  const moves = new Map<string, Move>();
  for (const vote of inOrder(votes).filter(({ position }) => position !== null)) {
    const from = moves.get(vote.agentId)?.from ?? stanceOf(vote);
    moves.set(vote.agentId, { agentId: vote.agentId, from, to: stanceOf(vote) });
  }
  return [...moves.values()].filter(({ from, to }) => !sameStance(from, to));
}

function modelsOf(answers: StoredAnswer[]): DecisionRecord["models"] {
  const users = new Counters<string, Set<string>>(() => new Set());
  for (const { agentId, model } of answers) if (model) users.of(model).add(agentId);
  return users.sorted().map(([model, agents]) => ({ model, agents: [...agents].toSorted() }));
}

export function buildDecisionRecord(
  { bulletin, salt }: Stored,
  { answers, revisions, wakes }: Texts,
  detail: Detail,
  reader: Reader,
): DecisionRecord {
  const sight = sightOf(bulletin, withWakeModels(answers, wakes), reader, salt);
  const visible = new Set(sight.answers.map(({ answer }) => keyOf(answer)));
  // A round with sealed answers is left out whole, since a partial count would look like the result.
  const unlessSealed = (votes: Vote[]): Vote[] =>
    votes.every((vote) => visible.has(keyOf(vote))) ? votes : [];
  const counted = unlessSealed(countedVotes(bulletin));
  const named = namedIn(sight);
  return {
    revisions: revisions.map(({ revision, topic, body, note, atMs }) => {
      const by = bulletin.revisions[revision - 1]?.by ?? bulletin.poster;
      return {
        revision,
        topic,
        body: seeBody(bulletin, reader, body),
        options: optionsOf(bulletin, revision),
        attachments: viewAttachments(bulletin, revision),
        note,
        by: by.id,
        at: timeOf(atMs),
      };
    }),
    sealed: bulletin.policy.sealed && protocolOf(bulletin).asksForAnswers,
    firstTally: roundTallyOf(bulletin, unlessSealed(firstVotes(bulletin))),
    finalTally: roundTallyOf(bulletin, counted),
    changedPosition: movesAmong(named),
    durationMs: bulletin.closure && bulletin.closure.atMs - bulletin.createdAtMs,
    wakes: wakes.length,
    tokens: addUpBill(bulletin, wakes, reader).tokens,
    models: modelsOf(named),
    modelNote: describeSharedModel(detail),
  };
}
