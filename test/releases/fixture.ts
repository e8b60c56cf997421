import { join } from "node:path";

export const fixtureOf = (version, ending) =>
  join(import.meta.dirname, `fixtures/format-${version}.${ending}`);

export const SETTINGS = {
  platform: "signal",
  bulletinBoardChannel: "group:board",
  escalationChannel: "group:alerts",
  boards: { vault: { members: ["lead", "ada", "bo"] } },
};
