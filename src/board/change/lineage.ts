import { inline } from "../../account/phrases.ts";
import type { Post } from "../../core/acts/post.ts";
import type { Bulletin } from "../../core/bulletin.ts";
import { BulletinError } from "../../common/errors.ts";
import { type Boards, findByIds } from "../../store/find-bulletins.ts";
import { loadBulletins } from "../../store/load-bulletins.ts";
import type { Tx } from "../../store/store.ts";
import { requireBulletin } from "../access/visibility.ts";
import type { Caller } from "../board.ts";

/** A post from a wake is a child of the wake's bulletin, whatever parent it names: that is what bounds nesting. */
export async function findParent(
  tx: Tx,
  namedParent: string | undefined,
  { causeId }: Caller,
  boards: Boards,
): Promise<Bulletin | undefined> {
  const seqs = (await findByIds(tx, causeId === undefined ? [] : [causeId], null)).map(({ seq }) => seq);
  if (namedParent !== undefined) seqs.push(await requireBulletin(tx, namedParent, boards));
  const [parent] = await loadBulletins(tx, seqs.slice(0, 1));
  return parent?.bulletin;
}

const isTaken = async (tx: Tx, id: string): Promise<boolean> => (await findByIds(tx, [id], null)).length > 0;

async function checkOwnId(tx: Tx, id: string, { poster }: Post): Promise<string> {
  // An id stands unfenced in prompts, so an agent's can hold no sentence.
  const [pattern, rule] =
    poster.kind === "agent"
      ? [/^\w[\w.-]{0,63}$/, 'up to 64 letters, digits, "-", "_" and "."']
      : [/^(?!\.\.?$)[^/\p{Cc}]+$/u, "text that could be a file's name"];
  if (!pattern.test(id)) {
    throw new BulletinError(
      "invalid_argument",
      `The id ${inline(id)} cannot be used. Give ${rule}, or leave it out.`,
    );
  }
  if (await isTaken(tx, id)) {
    throw new BulletinError(
      "id_taken",
      `Another bulletin has the id ${inline(id)}. Choose another, or leave it out.`,
    );
  }
  return id;
}

/** Call it under the `post` lock. */
export async function chooseId(
  tx: Tx,
  post: Post,
  { id, numberedChild }: { id?: string | undefined; numberedChild?: boolean | undefined },
): Promise<string> {
  if (id !== undefined) return checkOwnId(tx, id, post);
  // Such an id would show a private parent's to everyone who can read the child.
  const numbered = numberedChild && post.parentId !== null && !post.parentHidden;
  const idAt = (step: number): string =>
    numbered ? `${post.parentId}-sub-${step + 1}` : `blt-${tx.nowMs + step}`;
  let step = 0;
  while (await isTaken(tx, idAt(step))) step += 1;
  return idAt(step);
}
