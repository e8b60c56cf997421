import { approved, isOpen, type Model, OPERATOR, type Text } from "./state.ts";

const sameText = (a: Text, b: Text) =>
  a.body === b.body && a.options.toSorted().join() === b.options.toSorted().join();

/** Each time that one of `all` put `text` to its roster, oldest first. */
const askings = (all: Model[], text: Text) =>
  all
    .flatMap((m) =>
      m.texts.flatMap((each, index) =>
        sameText(each, text) ? [{ m, putAt: m.putAt[index]!, isLast: index === m.texts.length - 1 }] : [],
      ),
    )
    .toSorted((a, b) => a.putAt - b.putAt);

/** Those to whom the poster of `asker` lately put `text`, with no approval since. They are asked again. */
export function askedBefore(all: Model[], asker: Model, text: Text, now: number): string[] {
  if (asker.poster === OPERATOR || asker.protocol === "fyi") return [];
  const own = askings(all, text).filter(({ m }) => m.poster === asker.poster && m.protocol !== "fyi");
  return own
    .slice(own.findLastIndex(({ m, isLast }) => isLast && approved(m)) + 1)
    .filter(({ m, putAt, isLast }) => {
      if (isLast && isOpen(m)) return true;
      const lastAt = isLast && m.resolution !== "stale" ? m.closedAt! : putAt;
      return now - lastAt < asker.policy.escalationMs;
    })
    .flatMap(({ m }) => m.roster);
}

/** Whether an operator's latest ruling on the text that `asker` holds was to reject it. */
export function wasRejected(all: Model[], asker: Model, now: number): boolean {
  const latest = askings(all, asker.texts.at(-1)!)
    .filter(({ m, isLast }) => isLast && m.ruling && now - m.closedAt! < asker.policy.escalationMs)
    .toSorted((a, b) => a.m.closedAt! - b.m.closedAt!)
    .at(-1);
  return asker.poster !== OPERATOR && latest?.m.ruling === "reject";
}
