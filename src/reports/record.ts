import {
  type Actor,
  type Bulletin,
  keyOf,
  optionsOf,
  type Position,
  type Round,
  type Vote,
} from "../core/bulletin.ts";
import { byStage } from "../core/standing.ts";
import { countedVotes, silentOf } from "../core/tally.ts";
import { type Sight, sightOf } from "../core/visibility.ts";
import {
  loadAnswers,
  loadRevisions,
  type Stored,
  type StoredAnswer,
  type StoredRevision,
} from "../store/load-bulletins.ts";
import type { Tx } from "../store/store.ts";
import { loadWakes } from "../store/wakes.ts";
import { namedIn, noPositions, type Move, sameStance, stanceOf } from "./rounds.ts";

export interface RoundTally extends Record<Position, number> {
  round: Round;
  revision: number;
  /** Aligns and partials for each option. */
  choices: { option: string; count: number }[];
}

export interface Objection {
  agentId: string;
  position: Position | null;
  body: string;
  reservations: string | null;
  round: Round;
  revision: number;
  late: boolean;
  /** False once its author has taken another position. */
  standing: boolean;
}

/** How a bulletin was decided, as far as one reader may know. */
export interface DecisionRecord {
  revisions: {
    revision: number;
    topic: string;
    body: string;
    options: string[];
    note: string | null;
    by: string;
    at: string;
  }[];
  /** The first answers given, before anyone had seen another's if `sealed`. Null while any is hidden. */
  firstTally: RoundTally | null;
  /** The answers that count now. Null while any is hidden. */
  finalTally: RoundTally | null;
  sealed: boolean;
  /** From each agent's first position to its last, where they differ. */
  changedPosition: Move[];
  silent: string[];
  objections: Objection[];
  conditions: {
    id: string;
    text: string;
    raisedBy: string;
    fulfilled: { by: string; note: string; at: string } | null;
  }[];
  ruling: { verdict: "approve" | "reject"; reason: string | null; by: string | null } | null;
  /** From posting to closing. */
  durationMs: number | null;
  wakes: number;
  /** Null if no host revealed any. */
  tokens: number | null;
  models: { agentId: string; round: Round; revision: number; model: string }[];
  /** Set when two or more voted and all are known to have run on one model. */
  modelNote: string | null;
}

export interface RecordParts {
  sight: Sight<StoredAnswer>;
  revisions: StoredRevision[];
  wakes: Awaited<ReturnType<typeof loadWakes>>;
}

export const iso = (ms: number): string => new Date(ms).toISOString();

function tallyOf(bulletin: Bulletin, votes: Vote[], visible: Set<string>): RoundTally | null {
  const [first] = votes;
  if (!first || !votes.every((vote) => visible.has(keyOf(vote)))) return null;
  const count = noPositions();
  for (const { position } of votes) if (position) count[position] += 1;
  const choices = optionsOf(bulletin, first.revision).map((option) => ({
    option,
    count: votes.filter(({ choice }) => choice === option).length,
  }));
  return { round: first.round, revision: first.revision, ...count, choices };
}

function firstVotes({ votes }: Bulletin): Vote[] {
  const inTime = votes.filter(({ late }) => !late).toSorted(byStage);
  return inTime.filter((vote) => byStage(vote, inTime[0] ?? vote) === 0);
}

function movesAmong(answers: StoredAnswer[]): Move[] {
  const moves = new Map<string, Move>();
  for (const answer of answers.filter(({ late, position }) => !late && position).toSorted(byStage)) {
    const from = moves.get(answer.agentId)?.from ?? stanceOf(answer);
    moves.set(answer.agentId, { agentId: answer.agentId, from, to: stanceOf(answer) });
  }
  return [...moves.values()].filter(({ from, to }) => !sameStance(from, to));
}

function objectionsIn({ answers, standing }: Sight<StoredAnswer>): Objection[] {
  const stands = new Set(standing.map(({ answer }) => answer));
  const dropped = answers.filter(
    ({ answer }) => !stands.has(answer) && (answer.position === "oppose" || answer.position === "partial"),
  );
  return [...standing, ...dropped].map(({ name, answer }) => {
    const { position, body, reservations, round, revision, late } = answer;
    return {
      agentId: name,
      position,
      body,
      reservations,
      round,
      revision,
      late,
      standing: stands.has(answer),
    };
  });
}

/** An answer's own model, or else that of the last wake which asked for it. */
export function modelsOf({ sight, wakes }: RecordParts): Map<string, string> {
  const woken = new Map(
    wakes
      .filter(({ failure }) => failure === null)
      .map(({ agent_id: agentId, round, revision, model }) => [keyOf({ agentId, round, revision }), model]),
  );
  return new Map(
    namedIn(sight).flatMap((answer) => {
      const model = answer.model ?? woken.get(keyOf(answer));
      return model ? [[keyOf(answer), model]] : [];
    }),
  );
}

function modelNoteOf(bulletin: Bulletin, models: Map<string, string>, visible: Set<string>): string | null {
  const counted = countedVotes(bulletin);
  if (!counted.every((vote) => visible.has(keyOf(vote)))) return null;
  const voters = counted.filter(({ position }) => position !== null && position !== "abstain");
  const [model, ...others] = new Set(voters.map((vote) => models.get(keyOf(vote))));
  if (voters.length < 2 || !model || others.length > 0) return null;
  return `All ${voters.length} voters ran on one model, ${model}, so they may share its blind spots.`;
}

export function recordFrom(bulletin: Bulletin, parts: RecordParts): DecisionRecord {
  const { sight, revisions, wakes } = parts;
  const { closure } = bulletin;
  const visible = new Map(sight.answers.map(({ answer }) => [keyOf(answer), answer]));
  const visibleKeys = new Set(visible.keys());
  const named = namedIn(sight);
  const models = modelsOf(parts);
  const tokens = wakes.flatMap((wake) => wake.tokens ?? []);
  return {
    revisions: revisions.map(({ revision, topic, body, note, atMs }) => {
      const by = bulletin.revisions[revision - 1]?.by ?? bulletin.poster;
      return {
        revision,
        topic,
        body,
        options: optionsOf(bulletin, revision),
        note,
        by: by.id,
        at: iso(atMs),
      };
    }),
    firstTally: tallyOf(bulletin, firstVotes(bulletin), visibleKeys),
    finalTally: tallyOf(bulletin, countedVotes(bulletin), visibleKeys),
    sealed: bulletin.policy.sealed && bulletin.protocol !== "fyi",
    changedPosition: movesAmong(named),
    silent: bulletin.protocol === "fyi" ? [] : silentOf(bulletin),
    objections: objectionsIn(sight),
    conditions: bulletin.conditions.map(({ id, source, fulfilled }) => ({
      id,
      text: visible.get(keyOf(source))?.reservations ?? "",
      raisedBy: source.agentId,
      fulfilled: fulfilled && { by: fulfilled.by.id, note: fulfilled.note, at: iso(fulfilled.atMs) },
    })),
    ruling: closure?.verdict
      ? { verdict: closure.verdict, reason: closure.note, by: closure.by?.id ?? null }
      : null,
    durationMs: closure && closure.atMs - bulletin.createdAtMs,
    wakes: wakes.length,
    tokens: tokens.length === 0 ? null : tokens.reduce((sum, count) => sum + count),
    models: named.flatMap(({ agentId, round, revision }) => {
      const model = models.get(keyOf({ agentId, round, revision }));
      return model ? [{ agentId, round, revision, model }] : [];
    }),
    modelNote: modelNoteOf(bulletin, models, visibleKeys),
  };
}

export async function loadRecordParts(
  tx: Tx,
  { seq, bulletin, salt }: Stored,
  reader: Actor,
): Promise<RecordParts> {
  return {
    sight: sightOf(bulletin, await loadAnswers(tx, seq), reader, salt),
    revisions: await loadRevisions(tx, seq),
    wakes: await loadWakes(tx, seq),
  };
}

export const decisionRecordOf = async (tx: Tx, stored: Stored, reader: Actor): Promise<DecisionRecord> =>
  recordFrom(stored.bulletin, await loadRecordParts(tx, stored, reader));
