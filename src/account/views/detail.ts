import { type Actor, type Bulletin, keyOf, revisionOf, textRevision } from "../../core/bulletin.ts";
import { whoMay } from "../../core/permissions.ts";
import type { Silence } from "../../core/silence.ts";
import { situationOf } from "../../core/situation.ts";
import { disclose, type Reader, type Seen, sightOf } from "../../core/visibility.ts";
import {
  loadAnswers,
  loadRevisions,
  type Stored,
  type StoredAnswer,
  type StoredRevision,
} from "../../store/load-bulletins.ts";
import type { Tx } from "../../store/store.ts";
import { loadWakes, type StoredWake } from "../../store/wakes.ts";
import { listAmendments } from "./amendments.ts";
import { type CarriedText, loadCarried, seeCarried } from "./carried.ts";
import type { AnswerView, ConditionView, Detail } from "./schemas.ts";
import { summaryOf, timeOf } from "./summary.ts";
import { describeSilences, readSilences } from "./unheard.ts";
import { addUpBill, withWakeModels } from "./wake.ts";
import { withoutReplaced } from "../../core/tally.ts";

export interface Texts {
  answers: StoredAnswer[];
  revisions: StoredRevision[];
  wakes: StoredWake[];
  carried: CarriedText[];
}

export const loadTexts = async (tx: Tx, { seq, bulletin }: Stored): Promise<Texts> => ({
  answers: await loadAnswers(tx, seq),
  revisions: await loadRevisions(tx, seq),
  wakes: await loadWakes(tx, seq),
  carried: await loadCarried(tx, bulletin),
});

const answerOf = ({ answer, name, aliased }: Seen<StoredAnswer>): AnswerView => ({
  agentId: name,
  round: answer.round,
  position: answer.statedPosition,
  body: answer.body,
  reservations: answer.reservations,
  timestamp: aliased ? null : timeOf(answer.atMs),
  choice: answer.choice,
  late: answer.late,
  revision: answer.revision,
  model: aliased ? null : answer.model,
});

/** A claim's body quotes its condition, which is an answer. Any other body is the question. */
export const seeBody = (bulletin: Bulletin, reader: Reader, body: string): string =>
  bulletin.claim ? disclose(bulletin, reader, body) : body;

function conditionsOf(bulletin: Bulletin, answers: StoredAnswer[], reader: Reader): ConditionView[] {
  const reserved = answers.filter(({ position }) => position === "partial");
  const texts = new Map(reserved.map((answer) => [keyOf(answer), answer.reservations ?? answer.body]));
  return bulletin.conditions.map(({ id, source, fulfilled, claim }) => ({
    id,
    ...("agentId" in source
      ? {
          text: disclose(bulletin, reader, texts.get(keyOf(source)) ?? ""),
          raisedBy: source.agentId,
          operatorOnly: false,
        }
      : { text: source.text, raisedBy: source.operator, operatorOnly: true }),
    status: fulfilled ? "fulfilled" : "open",
    note: fulfilled && disclose(bulletin, reader, fulfilled.note),
    fulfilledBy: fulfilled && fulfilled.by.id,
    fulfilledAt: fulfilled && timeOf(fulfilled.atMs),
    ...(claim && !fulfilled && { claim: { id: claim.id, status: claim.status } }),
  }));
}

function hasAnswered(bulletin: Bulletin, { kind, id }: Actor): boolean {
  const isCurrent = ({ agentId, round, revision }: Bulletin["votes"][number]): boolean =>
    agentId === id && round === bulletin.round && revision === revisionOf(bulletin);
  return kind === "agent" && bulletin.votes.some(isCurrent);
}

function listUncounted(bulletin: Bulletin, wakes: StoredWake[]): string[] {
  const lost = wakes.filter(
    ({ output, failure, revision }) => output && failure !== null && revision >= textRevision(bulletin),
  );
  return [...new Set(lost.map((wake) => wake.agent_id))].toSorted();
}

/** Pass `silences`, from `readSilences`, for a bulletin that may still be waiting on its subscribers. */
export function detailOf(
  stored: Stored,
  { answers, revisions, wakes, carried }: Texts,
  reader: Reader,
  silences: Silence[] = stored.bulletin.unheard ?? [],
): Detail {
  const { bulletin, salt } = stored;
  const { closure } = bulletin;
  const situation = situationOf(bulletin);
  const sight = sightOf(bulletin, withWakeModels(answers, wakes), reader, salt);
  const { usage, unmetered } = addUpBill(bulletin, wakes, reader);
  const kept = new Set(
    withoutReplaced(sight.answers.map(({ answer }) => answer).filter(({ late }) => !late)),
  );
  const seen = sight.answers.map((each) => ({
    ...answerOf(each),
    ...(!each.answer.late && !kept.has(each.answer) && { replaced: true }),
  }));
  const standing = [
    ...sight.standing.map(answerOf),
    ...seeCarried(bulletin, carried, reader).map((each) => ({
      ...answerOf(each),
      bulletinId: each.bulletinId,
    })),
  ];
  return {
    ...summaryOf(stored, reader),
    body: seeBody(bulletin, reader, revisions.at(-1)?.body ?? ""),
    responses: seen.filter(({ round }) => round === "discussion"),
    critiques: seen.filter(({ round }) => round === "critique"),
    yourStatus: hasAnswered(bulletin, reader) ? "responded" : "pending",
    conditions: conditionsOf(bulletin, answers, reader),
    notes: (bulletin.notes ?? []).map(({ by, text, revision, atMs }) => ({
      by: by.id,
      text: disclose(bulletin, reader, text),
      revision,
      at: timeOf(atMs),
    })),
    amendments: listAmendments(bulletin, revisions),
    amendmentsLeft: situation.amendmentsLeft,
    posterKind: bulletin.poster.kind,
    acceptable: whoMay(situation, "accept") !== null,
    standing: standing.toSorted((a, b) => Number(a.position !== "oppose") - Number(b.position !== "oppose")),
    silent: situation.silent.toSorted(),
    unheard: describeSilences(bulletin, silences, reader),
    uncounted: listUncounted(bulletin, wakes),
    sealedCount: sight.sealedCount,
    usage,
    unmetered,
    closedBy: closure?.by ? { name: closure.by.id, verdict: closure.verdict, note: closure.note } : null,
  };
}

export const readDetail = async (tx: Tx, stored: Stored, reader: Reader): Promise<Detail> =>
  detailOf(stored, await loadTexts(tx, stored), reader, await readSilences(tx, stored));
