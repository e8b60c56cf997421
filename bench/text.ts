export type Random = () => number;

/** A seeded generator, so that every run measures the same boards. */
export function seeded(seed: number): Random {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return state / 2 ** 32;
  };
}

export const pick = <T>(random: Random, items: readonly T[]): T =>
  items[Math.floor(random() * items.length)] as T;

const list = (text: string): string[] => text.trim().split(/\s+/);

/** The first is in nearly every bulletin. */
export const COMMON_NOUNS = list(`
  service release database cache queue index schema test customer budget latency cluster token migration
  endpoint dashboard alert backup replica invoice pipeline worker region contract library outage quota log
  certificate gateway bucket report session password tenant webhook scheduler container firewall metric
  rollout refund catalogue checkout ledger roadmap vendor licence runbook sandbox snapshot partition proxy
  postgres redis kafka node.js C++ CI/CD blue-green terraform kubernetes graphql oauth python
`);
const VERBS = list(`
  move replace upgrade retire split cap encrypt monitor delay rewrite merge archive audit restart throttle
  publish freeze document isolate rename shard sign compress mirror rotate validate
`);
const ADJECTIVES = list(`
  slow old shared nightly public internal new costly flaky regional manual primary stale critical small
`);
const SYLLABLES = list(
  "ba ce di fo gu ha ki lo mu na pe qui ro sa tu ve wo xa yo zu bran cor del fin mar nor",
);

const VOCABULARY_SIZE = 50_000;

/** Words follow Zipf's law, as in real text: a few are everywhere, and a long tail of names is rare. */
function noun(random: Random): string {
  const rank = Math.floor(VOCABULARY_SIZE ** random()) - 1;
  let name = "";
  for (let rest = rank; rest > 0; rest = Math.floor(rest / SYLLABLES.length)) {
    name += SYLLABLES[rest % SYLLABLES.length];
  }
  return COMMON_NOUNS[rank] ?? name;
}

const TOPICS = [
  "Should we V the A N for N?",
  "V the N N before the N N",
  "Proposal: V N and V the A N",
  "Is it safe to V our N N in N?",
  "PROJ-D: V the A N behind N",
];
const SENTENCES = [
  "The A N has failed D times since we changed the N, mostly when the N was under load.",
  "I would V the N first, because the A N still depends on it.",
  "If we V N now, the N and the N will both need a new N by Friday.",
  "Last month the N cost D dollars, and most of that came from the A N.",
  "We tried to V the N in version vD.D.0 and had to roll it back.",
  "My main worry is that nobody owns the N once we V the N.",
  "There is no evidence that the A N is the cause; the N shows the same pattern.",
  "It would change my mind to see the N hold D requests a second for an hour.",
  "The N team asked us not to V anything until their N is finished.",
  "A cheaper way is to V only the A N and leave the N as it is.",
];

function fill(random: Random, template: string): string {
  return template.replace(/(?<![A-Z])(?:[NVD]|(?<!^)A)(?![A-Za-z])/g, (slot) => {
    if (slot === "N") return noun(random);
    if (slot === "D") return String(Math.floor(2000 ** random()));
    return pick(random, slot === "V" ? VERBS : ADJECTIVES);
  });
}

export const topic = (random: Random): string => fill(random, pick(random, TOPICS));

/** About 80 characters a sentence. */
export const paragraph = (random: Random, sentences: number): string =>
  Array.from({ length: sentences }, () => fill(random, pick(random, SENTENCES))).join(" ");
