import type { Position, Protocol } from "./model/state.ts";
import type { Reach } from "./scenario.ts";

/** What a seed dwells on. Even odds would almost never reach a close vote, or reservations to accept. */
export interface Theme {
  protocols: Protocol[];
  rosterSizes: number[];
  /** One is picked for a text, and each agent's opinion is drawn from it. */
  moods: Position[][];
  /** In place of those, once the agents have heard the question often enough. */
  laterMoods?: Position[][];
  /** One is picked for the seed, and the way to reach each agent is drawn from it. */
  mixes: Reach[][];
  /** The share of agents that are silent, late or failing. */
  unreliable: number[];
}

const WORKING: Reach[][] = [["hosted"], ["hosted"], ["hosted", "command"]];
const PATCHY: Reach[][] = [["command"], ["hosted", "command", "command", "command", "broken", "passive"]];

const anything: Theme = {
  protocols: ["advisory", "consensus", "review", "majority", "fyi"],
  rosterSizes: [1, 2, 2, 3, 3, 3, 4, 5],
  moods: [
    ["align"],
    ["align", "align", "align", "align", "oppose"],
    ["align", "align", "partial", "abstain"],
    ["align", "align", "oppose"],
    ["oppose", "oppose", "align"],
    ["abstain", "abstain", "align"],
    ["align", "partial", "oppose", "abstain"],
  ],
  mixes: [...WORKING, ...PATCHY],
  unreliable: [0, 0, 0.2, 0.4],
};

const healthy = { mixes: WORKING, unreliable: [0] };

export const THEMES = {
  anything,
  closeVote: {
    protocols: ["majority"],
    rosterSizes: [4, 5, 6],
    moods: [
      ["align", "oppose"],
      ["align", "align", "align", "oppose", "oppose", "abstain"],
    ],
    mixes: [...PATCHY, ["hosted", "hosted", "broken", "passive"], ["command"]],
    unreliable: [0, 0.3],
  },
  reservations: {
    ...healthy,
    protocols: ["consensus"],
    rosterSizes: [2, 3, 4],
    moods: [
      ["align", "align", "partial"],
      ["align", "align", "partial", "abstain"],
      ["align", "align", "oppose", "abstain", "abstain"],
    ],
  },
  review: {
    protocols: ["review"],
    rosterSizes: [2, 2, 3],
    moods: [
      ["align", "oppose"],
      ["align", "partial"],
      ["partial", "oppose", "oppose"],
      ["align", "align", "partial", "oppose", "abstain", "abstain"],
    ],
    mixes: [["hosted"], ["hosted"], ...WORKING, ["hosted", "hosted", "command", "passive"]],
    unreliable: [0, 0, 0, 0.2],
  },
  longReview: {
    ...healthy,
    protocols: ["review"],
    rosterSizes: [2, 3],
    moods: [
      ["partial"],
      ["partial", "partial", "partial", "align", "abstain"],
      ["partial", "partial", "oppose"],
    ],
  },
  askingAgain: {
    ...healthy,
    protocols: ["consensus", "consensus", "review", "majority"],
    rosterSizes: [2, 3, 3],
    moods: [["align", "oppose", "oppose"], ["oppose"], ["align", "oppose", "partial"], ["align", "partial"]],
    laterMoods: [["align"], ["align"], ["abstain"], ["align", "abstain", "oppose"]],
    mixes: [...WORKING, ["hosted"], ["hosted", "hosted", "command", "broken", "passive"]],
  },
  heldCall: {
    ...healthy,
    protocols: ["review"],
    rosterSizes: [],
    moods: [["oppose"], ["oppose", "oppose", "align"], ["partial", "partial", "align"]],
    laterMoods: [["align"], ["align"], ["align"], ["align", "align", "abstain", "partial"]],
  },
  burst: { ...anything, mixes: WORKING, unreliable: [0, 0.2] },
} satisfies Record<string, Theme>;

/** A theme is as likely as it has places here. To move one changes the seeds in `bugs.mjs`. */
export const THEME_ODDS = [
  ["anything", "anything", "anything", "heldCall"],
  ["review", "review"],
  ["closeVote", "closeVote", "closeVote", "heldCall"],
  ["longReview", "longReview"],
  ["reservations", "reservations", "reservations"],
  ["askingAgain", "askingAgain", "askingAgain"],
  ["burst", "heldCall"],
].flat() as (keyof typeof THEMES)[];
