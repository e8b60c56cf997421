import { inline } from "../../account/phrases.ts";
import { expandNames, foldName } from "../../config/groups.ts";
import { nearest } from "../../config/nearest.ts";
import type { BoardSettings } from "../../config/settings.ts";
import { BulletinError } from "../../common/errors.ts";
import { type Boards, findByIdOrTail, findByIds } from "../../store/find-bulletins.ts";
import { type Damaged, loadReadable } from "../../store/load-bulletins.ts";
import type { Tx } from "../../store/store.ts";
import type { Summary } from "../../account/views/schemas.ts";
import { summaryOf } from "../../account/views/summary.ts";
import { loadKnownAgents } from "./agents.ts";
import type { Board, Context } from "../board.ts";

export const agentContext = (board: Board, agentId: string): Context => ({
  board,
  caller: { actor: { kind: "agent", id: agentId } },
  settings: board.settings(),
});

/** Members are read live, and a board that has left the settings is visible to operators alone. */
export async function visibleBoards(tx: Tx, { board, caller, settings }: Context): Promise<Boards> {
  if (caller.actor.kind === "operator") return null;
  const { id } = caller.actor;
  const visible: string[] = [];
  for (const [name, { members }] of settings.boards) {
    const named = members && expandNames(members, settings.groups, ["*"]);
    const everyone = named?.includes("*") && (await loadKnownAgents(tx, board, settings)).all.has(id);
    if (!named || everyone || named.includes(id)) visible.push(name);
  }
  return visible;
}

export const canSee = (boards: Boards, board: string): boolean => boards === null || boards.includes(board);

/** A board that the caller may not see gets the same answer as one that does not exist. */
export function findBoard(typed: string, boards: Boards, { settings }: Context): BoardSettings {
  const name = foldName(typed);
  const place = [...settings.boards.values()].find((each) => foldName(each.name) === name);
  if (place && canSee(boards, place.name)) return place;
  const guesses = nearest(name, boards ?? settings.boards.keys());
  throw new BulletinError(
    "unknown_board",
    `There is no board ${inline(typed)} that you may use. ` +
      (guesses.length > 0 ? `Try: ${guesses.join(", ")}. ` : "") +
      `An operator adds boards and members under "boards" in the settings.`,
  );
}

/** The board to post on. Only an operator can see a board that is closed to agents, so only they are told why. */
export function requireBoard(typed: string, boards: Boards, context: Context): BoardSettings {
  const place = findBoard(typed, boards, context);
  if (place.closedBecause) throw new BulletinError("invalid_settings", place.closedBecause);
  return place;
}

/** The key of the bulletin with this id or end of an id. A hidden bulletin is reported as not found. */
export async function requireBulletin(tx: Tx, typed: string, boards: Boards): Promise<number> {
  const [found, ...others] = await findByIdOrTail(tx, typed, boards);
  if (!found) {
    throw new BulletinError(
      "unknown_bulletin",
      `No bulletin has the id ${inline(typed)}. Check the id, or list bulletins to find it.`,
    );
  }
  if (others.length === 0) return found.seq;
  throw new BulletinError(
    "ambiguous_id",
    `More than one id ends in ${inline(typed)}: ${[found, ...others].map(({ id }) => id).join(", ")}. Type more of it.`,
  );
}

export async function readSummaries(
  tx: Tx,
  seqs: number[],
  { caller }: Context,
): Promise<{ summaries: Summary[]; damaged: Damaged[] }> {
  const { readable, damaged } = await loadReadable(tx, seqs);
  return { summaries: readable.map((stored) => summaryOf(stored, caller.actor)), damaged };
}

/** Those of `ids` that the caller may see and that are not damaged, in the order given. */
export async function readVisibleSummaries(tx: Tx, ids: string[], context: Context): Promise<Summary[]> {
  if (ids.length === 0) return [];
  const found = await findByIds(tx, ids, await visibleBoards(tx, context));
  const seqs = found.toSorted((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id)).map(({ seq }) => seq);
  return (await readSummaries(tx, seqs, context)).summaries;
}
