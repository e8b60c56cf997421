import { join } from "node:path";

export const fixtureOf = (version, ending) =>
  join(import.meta.dirname, `fixtures/format-${version}.${ending}`);

export const SETTINGS = {
  platform: "signal",
  bulletinBoardChannel: "group:board",
  escalationChannel: "group:alerts",
  boards: { vault: { members: ["lead", "ada", "bo"] } },
  guards: { deploys: { tools: ["deploy"], subscribers: ["ada"] } },
};

export const GUARDED_CALL = { agentId: "dev", tool: "deploy", args: { to: "production" }, cwd: "/srv/shop" };

export const ORIGIN = {
  host: "laptop",
  folder: "/srv/shop",
  seats: ["ollama/Qwen3"],
  sources: { cwd: "/srv/shop/src", files: [], diff: "main", excluded: ["*.lock"], input: false },
};

export const attachFee = (fee) => [{ name: "changes.diff", text: `-fee = 1\n+fee = ${fee} // 円\n` }];

export const REQUEST = { kind: "request", source: "message 1 of 1", text: "Deploy the shop, please." };

export const WITH_SECRET = {
  topic: "Connect to the replica?",
  body: "psql postgres://app:tr0ub4dor-and-3@db.internal/prod",
  protocol: "review",
  subscribers: ["ada"],
};
