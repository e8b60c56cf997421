import type { Position } from "../../core/bulletin.ts";

export interface Line {
  position: Position;
  response: string;
  reservations?: string;
}

export const POSTER = "planner";

export const QUESTION = {
  topic: "Drop the legacy_orders table in Friday's release?",
  body: "The app has not written to legacy_orders since March, and it holds 410 GB. I propose to drop it in Friday's migration.",
  subscribers: ["backend", "finance", "ops"],
  protocol: "consensus",
};

export const AMENDMENT = {
  body:
    "Move the quarter-end tax report to the orders table and archive legacy_orders to cold storage. " +
    "On Friday, only rename the table. Drop it after a restore test and one clean quarter-end.",
  note: "Finance still reads the table, and ops has no copy to restore from.",
};

/** What each agent says, by round and revision. */
export const LINES: Record<string, Record<string, Line>> = {
  "discussion 1": {
    backend: { position: "align", response: "No code path touches it. I removed the last query in March." },
    finance: {
      position: "oppose",
      response: "The quarter-end tax report reads it directly, outside the app. It next runs in 19 days.",
    },
    ops: {
      position: "partial",
      response: "The disk is 88% full, so I want the space.",
      reservations: "The nightly backup skips this table. Archive it first.",
    },
  },
  "critique 1": {
    backend: {
      position: "partial",
      response: "My own answer was the weakest: I searched only the app's repository.",
      reservations: "Move the tax report first.",
    },
    finance: {
      position: "oppose",
      response: "With no backup, a drop is final, and we must keep these records for seven years.",
    },
    ops: {
      position: "partial",
      response: "We all assumed that unwritten means unread. One reader turned up, so there may be more.",
      reservations: "Rename it first and see what breaks.",
    },
  },
  "critique 2": {
    backend: {
      position: "align",
      response: "The report's query moves over with one join. I can do that this week.",
    },
    finance: {
      position: "align",
      response: "The archive meets the seven years, and I get a quarter-end to check.",
    },
    ops: {
      position: "align",
      response: "A rename is undone in a second. The disk will last one more quarter.",
    },
  },
};
