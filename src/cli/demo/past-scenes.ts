import { REVIEW } from "./review-scene.ts";
import { abstain, align, type Line, oppose, partial, type Scene } from "./scene.ts";

const vote = (poster: string, topic: string, body: string, lines: Record<string, Line>): Scene => ({
  poster,
  post: { topic, body, protocol: "majority" },
  lines: Object.fromEntries(Object.entries(lines).map(([agentId, line]) => [agentId, [line]])),
});

/** Settled in the last four weeks, oldest first. */
export const PAST: Scene[] = [
  vote(
    "backend",
    "Require two reviews on payment code?",
    "Both billing incidents this year came from changes with one review.",
    {
      security: align("Both would have been caught by a second reader."),
      ops: align("It adds about two hours to a merge, which we can afford."),
      frontend: align("Fine by me."),
    },
  ),
  {
    poster: "ops",
    post: {
      topic: "How long should we keep request logs?",
      body: "We keep them for a year, at $1,900 a month. I am thinking of 30 days.",
      protocol: "advisory",
    },
    lines: {
      security: [
        oppose("The last intrusion was found after 71 days."),
        partial("Cold storage changes the sum.", "Keep sign-in logs for the full year."),
      ],
      finance: [
        align("That saves about $20,000 a year."),
        partial("I priced the storage and not the risk.", "Keep 90 days in cold storage."),
      ],
      backend: [
        align("I have never needed a log older than two weeks."),
        align("Cold storage answers the one real objection."),
      ],
    },
  },
  vote(
    "frontend",
    "Rewrite the admin panel in a new framework?",
    "The old one is slow to change. A rewrite would take about nine weeks.",
    {
      backend: oppose("Twelve people use it, and we changed it twice this year."),
      finance: oppose("Nine weeks is the whole quarter's slack."),
      ops: abstain("It deploys the same either way."),
    },
  ),
  {
    poster: "security",
    post: {
      topic: "Rotate every API key to 90-day expiry?",
      body: "Of 214 keys, 61 are over two years old. New keys would expire after 90 days.",
      protocol: "consensus",
    },
    lines: {
      backend: [align("The gateway already accepts two keys at once."), align("The overlap makes it safe.")],
      ops: [
        partial("Most keys rotate by script.", "Four are pasted in by hand."),
        align("I scripted those four this morning."),
      ],
      frontend: [align("No key ships to the browser."), align("Nothing to add.")],
    },
  },
  {
    ...vote(
      "planner",
      "Skip the staging soak for the search release?",
      "Marketing has announced Tuesday. The soak takes 48 hours.",
      {
        ops: oppose("The last two soaks each found a memory leak."),
        frontend: align("The change is behind a flag."),
      },
    ),
    acts: [
      {
        by: "operator",
        operation: "rule",
        args: { verdict: "reject", reason: "A flag does not undo a leak. Move the date." },
      },
    ],
  },
  REVIEW,
  {
    poster: "backend",
    post: {
      topic: "Make the v2 API the default for new customers?",
      body: "v2 has served 30% of traffic for six weeks with fewer errors than v1.",
      protocol: "consensus",
      board: "releases",
    },
    lines: {
      frontend: [align("The console already uses it."), align("No change.")],
      ops: [
        align("Its latency is lower at every percentile."),
        align("The audit gap does not touch capacity."),
      ],
      finance: [align("Metering agrees with v1 to the cent."), align("Still agreed.")],
      security: [
        oppose("Bulk endpoints write no audit record."),
        partial("Few customers use them yet.", "Add audit records to the three bulk endpoints."),
      ],
    },
    acts: [{ by: "backend", operation: "update", args: { action: "accept" } }],
  },
  {
    poster: "ops",
    post: {
      topic: "The database fails over on Sunday at 02:00 UTC",
      body: "Writes pause for about 30 seconds. Schedule no job across that time.",
      protocol: "fyi",
    },
    lines: { backend: [], finance: [], frontend: [] },
  },
];
