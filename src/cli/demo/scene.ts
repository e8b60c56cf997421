import type { Position } from "../../core/bulletin.ts";

export interface Line {
  position: Position;
  response: string;
  reservations?: string;
  choice?: string;
}

/** A question, and what each agent says to it. */
export interface Scene {
  poster: string;
  post: {
    topic: string;
    body: string;
    protocol: string;
    options?: string[];
    board?: string;
    urgent?: boolean;
  };
  /** By subscriber: its line in each round that it is woken for, in order. */
  lines: Record<string, Line[]>;
  /** Acts that follow, in order, each once the answers before it are in. */
  acts?: { by: string; operation: "update" | "rule"; args: object }[];
}

const saying =
  (position: Position) =>
  (response: string, choice?: string): Line => ({ position, response, ...(choice && { choice }) });

export const align = saying("align");
export const oppose = saying("oppose");
export const abstain = saying("abstain");
export const partial = (response: string, reservations: string): Line => ({
  position: "partial",
  response,
  reservations,
});
