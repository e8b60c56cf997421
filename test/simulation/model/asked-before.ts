// What a second try needs in order to pass is the oracle's to say, in `checks/second-try.ts`. The model takes the
// product's word that one was held back or put to more agents, and checks that something earlier gave it cause.
import {
  ageOf,
  counted,
  inFavour,
  isNo,
  type Model,
  OPERATOR,
  optionsOf,
  questionOf,
  revisionOf,
  roundIsOpen,
  type Scene,
  silent,
} from "./state.ts";

const ROUNDS_OF_OBJECTION = 3;

/** Each other time that the present text of `asker` was put, with the answers up to then. */
function findAskings(asker: Model, { all }: Scene) {
  const question = questionOf(asker.texts.at(-1)!);
  return [...all.filter(({ seq }) => seq !== asker.seq), asker].flatMap((m) =>
    m.texts.flatMap((text, index) => {
      const revision = index + 1;
      const isPresent = m === asker && revision === revisionOf(m);
      if (isPresent || m.protocol === "fyi" || questionOf(text) !== question) return [];
      return [
        { m, revision, putAt: m.putAt[index]!, answers: m.answers.filter((a) => a.revision <= revision) },
      ];
    }),
  );
}

type Askings = ReturnType<typeof findAskings>;

const noesIn = (askings: Askings) =>
  askings.flatMap(({ answers }) => answers).filter((a) => isNo(a.position));

function needsRuling(asker: Model, askings: Askings, reason: string | null): boolean {
  if (reason === "rejected_before") return askings.some(({ m }) => m.ruling === "reject");
  const rounds = [...askings, { m: asker, revision: revisionOf(asker) }].flatMap(({ m, revision }) =>
    m.answers.filter((a) => a.revision === revision && isNo(a.position)).map((a) => `${m.seq}/${ageOf(a)}`),
  );
  return (
    reason === "too_many_rounds" && asker.poster !== OPERATOR && new Set(rounds).size >= ROUNDS_OF_OBJECTION
  );
}

/** The askings that bind beyond doubt, and those who said nothing but no on them. */
function findBinding(askings: Askings, now: number) {
  const binding = askings.some(({ m }) => inFavour(m))
    ? []
    : askings.filter(({ m, putAt }) => now - putAt < m.policy.escalationMs);
  const aligned = askings.flatMap(({ answers }) => answers).filter((a) => a.position === "align");
  const noes = binding
    .flatMap(({ m, revision, answers }) =>
      answers.filter((a) => a.revision === revision && m.roster.includes(a.agent)),
    )
    .filter((a) => isNo(a.position) && !aligned.some((b) => b.agent === a.agent));
  return { binding, noes };
}

/** Who is asked too when a text is put, and why it goes to an operator at once, if it does. */
export function askAgain(asker: Model, scene: Scene): { agents: string[]; reason: string | null } {
  const askings = ["fyi", "claim"].includes(asker.protocol) ? [] : findAskings(asker, scene);
  const { binding, noes } = findBinding(askings, scene.now);
  const { roster = [], reason = null } = scene.words.get(asker.seq) ?? {};
  const byAgent = asker.poster !== OPERATOR;
  const must = byAgent ? binding.flatMap(({ m }) => m.roster) : noes.map(({ agent }) => agent);
  const may = askings.flatMap(({ m }) =>
    byAgent ? m.roster : m.answers.filter((a) => isNo(a.position)).map(({ agent }) => agent),
  );
  const agents = [...must, ...may.filter((id) => roster.includes(id))].filter(
    (id) => id !== asker.poster && !asker.removed.includes(id),
  );

  const isOutOfReach = ({ agent }: { agent: string }) =>
    agent === asker.poster || scene.broken.includes(agent);
  const mustEscalate =
    asker.protocol !== "advisory" &&
    noes.some((a) => !a.sealed && isOutOfReach(a) && !asker.removed.includes(a.agent));
  const mayEscalate = noesIn(askings).some(isOutOfReach) || needsRuling(asker, askings, "too_many_rounds");
  const fits = reason === "objected_before" || needsRuling(asker, askings, reason);
  return { agents, reason: mayEscalate && fits ? reason : mustEscalate ? "objected_before" : null };
}

/** Whether everyone who ever said no has since aligned, along with all the others, so that nothing is left in the way. */
function isWonOver(asker: Model, askings: Askings): boolean {
  const ayes = counted(asker).filter((a) => a.position === "align");
  return (
    ayes.length === asker.roster.length &&
    optionsOf(asker).length === 0 &&
    askings.every(({ m }) => m.conditions.length === 0) &&
    noesIn(askings).every((no) => ayes.some((aye) => aye.agent === no.agent && aye.nth > no.nth))
  );
}

/** For a bulletin that its own answers would pass: why it escalates instead, "wait", or null if it passes. */
export function findHoldBack(asker: Model, scene: Scene): string | null {
  const word = scene.words.get(asker.seq);
  const askings = findAskings(asker, scene);
  if (word?.closed || askings.length === 0) return null;
  const reason = word?.reason ?? asker.reason;
  if (reason === "rejected_before" || reason === "too_many_rounds")
    return needsRuling(asker, askings, reason) ? reason : null;
  if (isWonOver(asker, askings)) return null;
  return reason ?? (roundIsOpen(asker) && silent(asker).length > 0 ? "wait" : null);
}

/** Whether an approval whose condition has just been met is taken back, for a rejection on another bulletin. */
export const isOverruled = (m: Model, scene: Scene): boolean =>
  scene.words.get(m.seq)?.takenBack === true && needsRuling(m, findAskings(m, scene), "rejected_before");
