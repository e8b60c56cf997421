import {
  type Actor,
  type Bulletin,
  isConfidential,
  keyOf,
  revisionOf,
  rosterOf,
  sameActor,
  type Vote,
} from "./bulletin.ts";
import { byStage, standingOf } from "./tally.ts";
import { digestOf } from "./text-key.ts";

export interface Reader extends Actor {
  /** Set where others may read what it reads, as in a chat thread or an assistant's shell, or its name is unproven. */
  isOverheard?: boolean | undefined;
}

export const maySeeEvidence = (bulletin: Bulletin, { kind, id, isOverheard }: Reader): boolean =>
  isConfidential(bulletin) && !isOverheard && (kind === "operator" || rosterOf(bulletin).includes(id));

/** Whether the words of its answers and notes are kept from this reader, who still sees each position. */
export const isWithheld = (bulletin: Bulletin, reader: Reader): boolean =>
  isConfidential(bulletin) &&
  !maySeeEvidence(bulletin, reader) &&
  (reader.isOverheard === true || !sameActor(reader, bulletin.poster));

const WITHHELD = "(withheld here, since it may quote a held call's evidence)";

/** A text that an agent wrote on this bulletin, as the reader gets it. */
export const disclose = (bulletin: Bulletin, reader: Reader, text: string): string =>
  isWithheld(bulletin, reader) ? WITHHELD : text;

export interface Seen<Answer> {
  answer: Answer;
  /** The author's id, or an alias. */
  name: string;
  aliased: boolean;
}

export interface Sight<Answer> {
  /** Every answer that the reader may see, in the order in which to show them. */
  answers: Seen<Answer>[];
  standing: Seen<Answer>[];
  /** How many answers are sealed from this reader. */
  sealedCount: number;
}

/** "Participant A" … "Participant Z", "Participant AA". The space keeps an alias from being an agent's id. */
function aliasAt(index: number): string {
  let letters = "";
  for (let rest = index; rest >= 0; rest = Math.floor(rest / 26) - 1) {
    letters = String.fromCodePoint(65 + (rest % 26)) + letters;
  }
  return `Participant ${letters}`;
}

/**
 * Ranks all who could have answered, not all who did, so that a late answer moves nobody's alias.
 * Those who joined for the critique round come last, so that joining moves no responder's.
 */
function shuffleFor(bulletin: Bulletin, reader: string, salt: string): Map<string, number> {
  const others = bulletin.subscribers
    .filter(({ agentId }) => agentId !== reader)
    .map(({ agentId, joinedIn }) => ({
      agentId,
      lot: Number(joinedIn === "critique") + digestOf(salt, reader, agentId),
    }))
    .toSorted((a, b) => (a.lot < b.lot ? -1 : 1));
  return new Map(others.map(({ agentId }, rank) => [agentId, rank]));
}

/**
 * What `reader` may see of a bulletin's answers. Every read goes through here.
 * `salt` is a secret of the bulletin's, without which an agent could work the shuffle out.
 */
export function sightOf<Answer extends Vote>(
  bulletin: Bulletin,
  answers: Answer[],
  reader: Reader,
  salt: string,
): Sight<Answer> {
  const isOthers = ({ agentId }: Vote): boolean => reader.kind === "agent" && agentId !== reader.id;
  const withheld = isWithheld(bulletin, reader);
  const visible = answers
    .filter((answer) => !(answer.sealed && isOthers(answer)))
    .map((answer) =>
      withheld && (reader.isOverheard || isOthers(answer))
        ? { ...answer, body: WITHHELD, reservations: null }
        : answer,
    );
  const anonymous = bulletin.policy.anonymous && bulletin.round === "critique" && bulletin.roundOpen;
  const ranks = anonymous && reader.kind === "agent" ? shuffleFor(bulletin, reader.id, salt) : null;
  // Who has answered in this round is no secret, so an alias on one of its critiques would give the alias away.
  const isEarlier = ({ round, revision }: Vote): boolean =>
    round === "discussion" || revision < revisionOf(bulletin);
  const rankOf = (answer: Vote): number =>
    ranks && isEarlier(answer) && isOthers(answer) ? (ranks.get(answer.agentId) ?? ranks.size) : -1;
  const see = (answer: Answer): Seen<Answer> => {
    const rank = rankOf(answer);
    return { answer, name: rank < 0 ? answer.agentId : aliasAt(rank), aliased: rank >= 0 };
  };
  const ordered = visible.toSorted((a, b) => rankOf(a) - rankOf(b) || byStage(a, b) || a.atMs - b.atMs);
  return {
    answers: ordered.map(see),
    standing: standingOf(ordered).map(see),
    // A replacement is not counted again, since only a `partial` or an `oppose` can be one.
    sealedCount: new Set(answers.filter((answer) => answer.sealed && isOthers(answer)).map(keyOf)).size,
  };
}

/** A count of positions would give a sealed answer away. */
export const isTallySealed = ({ roundOpen, policy }: Bulletin, reader: Actor): boolean =>
  reader.kind === "agent" && roundOpen && policy.sealed;

export const isParentHidden = ({ parentHidden, poster }: Bulletin, reader: Actor): boolean =>
  parentHidden && reader.kind === "agent" && !sameActor(reader, poster);
