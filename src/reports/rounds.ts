import type { Actor, Bulletin, Position, Vote } from "../core/bulletin.ts";
import { type Sight, sightOf } from "../core/visibility.ts";
import type { Stance } from "../account/views/record.ts";

export const sameStance = (a: Stance, b: Stance): boolean =>
  a.position === b.position && a.choice === b.choice;

export const stanceOf = ({ position, choice }: Stance): Stance => ({ position, choice });

export const noPositions = (): Record<Position, number> => ({ align: 0, partial: 0, oppose: 0, abstain: 0 });

/** The answers that the reader may both see and put a name to. Any figure per agent must come from these. */
export const namedIn = <Answer extends Vote>({ answers }: Sight<Answer>): Answer[] =>
  answers.filter(({ aliased }) => !aliased).map(({ answer }) => answer);

/** `namedIn` for a bulletin's votes, in no order. Nothing is kept from an operator. */
export const listNamedVotes = (bulletin: Bulletin, reader: Actor, salt: string): Vote[] =>
  reader.kind === "operator" ? bulletin.votes : namedIn(sightOf(bulletin, bulletin.votes, reader, salt));
