import type { Bulletin, Position, Round, Vote } from "../core/bulletin.ts";
import { countedVotes } from "../core/tally.ts";
import type { Sight } from "../core/visibility.ts";
import type { Move, Stance } from "../views/record.ts";

export const sameStance = (a: Stance, b: Stance): boolean =>
  a.position === b.position && a.choice === b.choice;

export const stanceOf = ({ position, choice }: Stance): Stance => ({ position, choice });

export const noPositions = (): Record<Position, number> => ({ align: 0, partial: 0, oppose: 0, abstain: 0 });

/** The rounds that it has reached. */
export const roundsOf = ({ round }: Bulletin): Round[] =>
  round === "critique" ? ["discussion", "critique"] : ["discussion"];

/** The answers that the reader may both see and put a name to. Any figure per agent must come from these. */
export const namedIn = <Answer extends Vote>({ answers }: Sight<Answer>): Answer[] =>
  answers.filter(({ aliased }) => !aliased).map(({ answer }) => answer);

/** Each agent's counted response beside its counted critique, among `votes`. */
export function acrossRounds(bulletin: Bulletin, votes: Vote[]): Move[] {
  const known = { ...bulletin, votes };
  const responses = new Map(countedVotes(known, "discussion").map((vote) => [vote.agentId, vote]));
  return countedVotes(known, "critique").flatMap((critique) => {
    const response = responses.get(critique.agentId);
    return response ? [{ agentId: critique.agentId, from: stanceOf(response), to: stanceOf(critique) }] : [];
  });
}
