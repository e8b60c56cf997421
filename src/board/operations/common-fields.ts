import { MAX_ROSTER } from "../../core/acts/roster.ts";
import { integer, line, list, required, unlisted } from "../arguments/fields.ts";

export const MAX_TOPIC = 300;
export const MAX_BODY = 100_000;
export const MAX_NOTE = 10_000;
export const MAX_LIMIT = 200;
export const MAX_SEARCH = 1000;

export const bulletinId = required(line("The bulletin's id."));
export const revision = integer("The revision that you read. Needed once it is amended.");
export const version = unlisted(
  integer("The version that you read. If the bulletin has changed since, nothing is done.", undefined, 0),
);

// The poster may be among the names, and is dropped.
export const subscribers = (description: string) => list(description, MAX_ROSTER + 1, true);
// The rules hold the real limit, and explain it.
export const options = (description: string) => list(description, 100, false);
