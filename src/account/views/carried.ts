import { type Bulletin, type Carried, keyOf } from "../../core/bulletin.ts";
import { standingOf } from "../../core/tally.ts";
import { type Reader, type Seen, sightOf } from "../../core/visibility.ts";
import { findByIds } from "../../store/find-bulletins.ts";
import { loadAnswers, loadReadable, type Stored, type StoredAnswer } from "../../store/load-bulletins.ts";
import type { Tx } from "../../store/store.ts";

// The objections that a bulletin carries from other askings of its question. Each is read from where it was given,
// so it stays sealed while it is sealed there.

export interface CarriedText extends Carried {
  source: Stored;
  answer: StoredAnswer;
}

export async function loadCarried(tx: Tx, { carried = [] }: Bulletin): Promise<CarriedText[]> {
  const found = await findByIds(tx, [...new Set(carried.map(({ bulletinId }) => bulletinId))], null);
  const { readable } = await loadReadable(
    tx,
    found.map(({ seq }) => seq),
  );
  const texts: CarriedText[] = [];
  for (const source of readable) {
    const answers = await loadAnswers(tx, source.seq);
    for (const each of carried.filter(({ bulletinId }) => bulletinId === source.bulletin.id)) {
      const [answer] = standingOf(answers.filter((given) => keyOf(given) === keyOf(each)));
      if (answer) texts.push({ ...each, source, answer });
    }
  }
  return texts;
}

const NAMELESS = "A subscriber";

/** Those that `reader` may see, less any whose author it can see has taken a position here since. */
export function seeCarried(
  { votes, policy, round, roundOpen }: Bulletin,
  carried: CarriedText[],
  reader: Reader,
): (Seen<StoredAnswer> & { bulletinId: string })[] {
  return carried.flatMap(({ source, answer, agentId, bulletinId, isPrivate, answered }) => {
    const isOthers = reader.kind === "agent" && reader.id !== agentId;
    const isReplaced = votes
      .slice(answered)
      .some((vote) => vote.agentId === agentId && vote.position !== "abstain" && !(vote.sealed && isOthers));
    const [seen] = sightOf(source.bulletin, [answer], reader, source.salt).answers;
    if (!seen || isReplaced || (isPrivate && reader.kind === "agent")) return [];
    // An objector often repeats its words, so its name here would give its alias away.
    const aliased = seen.aliased || (isOthers && policy.anonymous && round === "critique" && roundOpen);
    return [{ answer: seen.answer, name: aliased ? NAMELESS : agentId, aliased, bulletinId }];
  });
}
