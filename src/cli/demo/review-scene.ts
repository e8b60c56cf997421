import { align, oppose, partial, type Scene } from "./scene.ts";

export const AMENDMENT = {
  action: "amend",
  body:
    "Move the quarter-end tax report to the orders table and archive legacy_orders to cold storage. " +
    "On Friday, only rename the table. Drop it after a restore test and one clean quarter-end.",
  note: "Finance still reads the table, and ops has no copy to restore from.",
};

/** Told in the terminal, and also on the sample board. */
export const REVIEW: Scene = {
  poster: "planner",
  post: {
    topic: "Drop the legacy_orders table in Friday's release?",
    body: "The app has not written to legacy_orders since March, and it holds 410 GB. I propose to drop it in Friday's migration.",
    protocol: "review",
  },
  lines: {
    backend: [
      align("No code path touches it. I removed the last query in March."),
      align("The report's query moves over with one join. I can do that this week."),
    ],
    finance: [
      oppose("The quarter-end tax report reads it directly, outside the app. It next runs in 19 days."),
      align("That meets my objection: the report moves first, and I get a quarter-end to check it."),
    ],
    ops: [
      partial(
        "The disk is 88% full, so I want the space.",
        "The nightly backup skips this table. Archive it first.",
      ),
      align("The archive is what I asked for, and a rename is undone in a second."),
    ],
  },
  acts: [{ by: "planner", operation: "update", args: AMENDMENT }],
};
