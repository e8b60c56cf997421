import type { Policy } from "./model/state.ts";
import type { Random } from "./random.ts";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const AGENTS = ["ada", "bo", "cy", "di", "ed", "fay"];
/** A known agent who is no member of the board. */
export const OUTSIDER = "zed";
export const BOARD = "team";

export type Scenario = ReturnType<typeof drawScenario>;
export type Rules = ReturnType<typeof drawRules>;

/** The part of the settings that a bulletin keeps. It is drawn again when the settings are edited. */
export function drawRules(random: Random, briefEscalations: boolean) {
  return {
    sealed: random.chance(0.8),
    anonymous: random.chance(0.7),
    partialThreshold: random.pick([0.3, 0.5, 0.6, 1, 1]),
    dissentThreshold: random.pick([1, 2, 2]),
    roundMs: random.pick([MINUTE, MINUTE, 30 * MINUTE]),
    urgentRoundMs: 20 * SECOND,
    escalationMs: briefEscalations ? 2 * MINUTE : random.pick([2 * MINUTE, 2 * HOUR, 7 * DAY]),
    required: random.chance(0.25) ? [random.pick(AGENTS)] : [],
    maxWakes: random.pick([1, 2, 3]),
  } satisfies Policy & Record<string, unknown>;
}

/** Each seed turns on its own few kinds of fault, since with all of them on they mask one another. */
export function drawScenario(random: Random) {
  const calm = random.chance(0.25);
  const rate = (...rates: number[]) => (!calm && random.chance(0.5) ? random.pick(rates) : 0);
  const faults = {
    crash: rate(0.005, 0.03),
    storeError: rate(0.005, 0.03),
    stall: rate(0.005, 0.02),
    clockJump: rate(0.002, 0.01),
    delivery: rate(0.1, 0.4),
  };
  const capped = !calm && random.chance(0.08);
  const rules = drawRules(random, capped);
  // Waiting wakes look for room twice a minute, which would make a long round costly to run.
  if (capped) rules.roundMs = MINUTE;
  return {
    calm,
    faults,
    capped,
    rules,
    maxWakesPerDay: capped ? 1 + random.below(5) : 500,
    bulletins: random.chance(0.12) ? 2 : 1,
    gateways: random.pick([1, 2]),
    hasThreads: random.chance(0.4),
    flatChat: random.chance(0.3),
    chatLimit: random.pick([2000, 2000, 600]),
    meddling: random.pick([0, 2, 4, 8]),
    repeatRate: random.pick([0, 0.2]),
  };
}

export function settingsFileOf(scenario: Scenario, rules: Rules) {
  const seconds = (ms: number) => `${ms / SECOND}s`;
  return JSON.stringify({
    escalationChannel: "200",
    maxWakesPerDay: scenario.maxWakesPerDay,
    boards: {
      [BOARD]: {
        members: AGENTS,
        required: rules.required,
        bulletinBoardChannel: scenario.hasThreads ? "101" : undefined,
        escalationChannel: "201",
        sealed: rules.sealed,
        anonymous: rules.anonymous,
        consensusPartialThreshold: rules.partialThreshold,
        dissentThreshold: rules.dissentThreshold,
        roundTimeout: seconds(rules.roundMs),
        urgentRoundTimeout: seconds(rules.urgentRoundMs),
        escalationTimeout: seconds(rules.escalationMs),
        maxWakes: rules.maxWakes,
      },
    },
  });
}
