import type { Policy } from "./model/state.ts";
import type { Random } from "./random.ts";
import { THEME_ODDS, THEMES } from "./themes.ts";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const AGENTS = ["ada", "bo", "cy", "di", "ed", "fay"];
/** Those who make held calls. The others review them. */
export const CALLERS = AGENTS.slice(0, 2);
/** A known agent who is no member of the board. */
export const OUTSIDER = "zed";
export const OPERATOR_NAME = "olga";
export const BOARD = "team";

/** How an agent is reached. A `broken` one has a waker that cannot be used, and a `passive` one has none. */
export type Reach = "hosted" | "command" | "broken" | "passive";
export type Reaches = Record<string, Reach>;

const ENTRIES = {
  command: { command: ["agent"] },
  broken: { webhook: "https://agent.invalid/", secret: "${UNSET_SECRET}" },
  passive: {},
};

export const agentsReached = (reaches: Reaches, ...ways: Reach[]) =>
  AGENTS.filter((agent) => ways.includes(reaches[agent]!));

export type Scenario = ReturnType<typeof drawScenario>;
export type Rules = ReturnType<typeof drawRules>;

/** The part of the settings that a bulletin keeps. It is drawn again when the settings are edited. */
export function drawRules(random: Random) {
  return {
    sealed: random.chance(0.8),
    anonymous: random.chance(0.7),
    partialThreshold: random.pick([0.3, 0.5, 0.6, 1, 1]),
    dissentThreshold: random.pick([1, 2, 2]),
    roundMs: random.pick([MINUTE, MINUTE, 30 * MINUTE]),
    urgentRoundMs: 20 * SECOND,
    escalationMs: random.pick([2 * MINUTE, 2 * HOUR, 7 * DAY]),
    required: random.chance(0.25) ? [random.pick(AGENTS)] : [],
    maxWakes: random.pick([1, 2, 3]),
  } satisfies Policy & Record<string, unknown>;
}

function drawGuard(random: Random) {
  return {
    subscribers: random.some(AGENTS.slice(CALLERS.length), random.pick([1, 2, 2])),
    validForMs: random.pick([8 * SECOND, 20 * SECOND, 20 * SECOND, HOUR]),
    folder: random.chance(0.85) ? "/srv/shop" : null,
  };
}

/** Each seed turns on its own few kinds of fault, since with all of them on they mask one another. */
export function drawScenario(random: Random, people: Random) {
  const calm = random.chance(0.25);
  const rate = (...rates: number[]) => (!calm && random.chance(0.5) ? random.pick(rates) : 0);
  const faults = {
    crash: rate(0.005, 0.03),
    storeError: rate(0.005, 0.03),
    stall: rate(0.005, 0.02),
    clockJump: rate(0.002, 0.01),
    delivery: rate(0.1, 0.4),
  };
  const capped = !calm && random.chance(0.12);
  const theme = random.pick(THEME_ODDS);
  const mix = random.pick(THEMES[theme].mixes);
  return {
    theme,
    calm,
    faults,
    capped,
    rules: drawRules(random),
    maxWakesPerDay: capped ? 1 + random.below(5) : 500,
    reaches: Object.fromEntries(AGENTS.map((agent) => [agent, random.pick(mix)])) as Reaches,
    losesWaker: !calm && random.chance(0.3),
    looseness: random.pick([0.2, 0.8]),
    baited: random.chance(0.6) && theme !== "heldCall",
    asksAgain: theme === "askingAgain",
    guard: theme === "heldCall" ? drawGuard(people) : null,
    /** How many askings of a question meet objections, before the agents come round. */
    holdsOut: people.pick(theme === "heldCall" ? [0, 0, 1, 1, 2] : [1, 1, 1, 2, 3]),
    /** What an operator does with an escalation, where it will be asked again. */
    verdict: people.pick([null, null, "reject", "reject", "approve"] as const),
    wavers: people.chance(theme === "heldCall" ? 0.6 : theme === "reservations" ? 0.35 : 0.15),
    setsConditions: people.chance(0.3),
    bulletins: theme === "burst" ? 3 : random.chance(0.12) ? 2 : 1,
    gateways: random.pick([1, 2]),
    slots: random.pick(theme === "burst" ? [1, 2] : [2, 32, 32]),
    hasThreads: random.chance(0.4),
    flatChat: random.chance(0.3),
    chatLimit: random.pick([2000, 2000, 600]),
    meddling: random.pick(theme === "longReview" ? [0, 0, 0, 4] : [0, 2, 4, 8]),
    repeatRate: random.pick([0, 0.2]),
  };
}

export function settingsFileOf(scenario: Scenario, rules: Rules, reaches: Reaches) {
  const seconds = (ms: number) => `${ms / SECOND}s`;
  const { subscribers, validForMs = 0 } = scenario.guard ?? {};
  return JSON.stringify({
    guards: subscribers && {
      deploys: {
        tools: ["exec"],
        match: ["deploy"],
        subscribers,
        board: BOARD,
        validFor: seconds(validForMs),
      },
    },
    escalationChannel: "200",
    maxWakesPerDay: scenario.maxWakesPerDay,
    agents: Object.fromEntries(
      Object.entries(reaches).flatMap(([agent, way]) => (way === "hosted" ? [] : [[agent, ENTRIES[way]]])),
    ),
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
