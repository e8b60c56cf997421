import { findButtonObstacle } from "../chat/buttons/obstacle.ts";
import type { Settings } from "../config/settings.ts";
import type { WorkerPresence } from "../store/workers.ts";
import { type Finding, ok } from "./finding.ts";

/** Going without buttons is no fault, since the typed commands do as much. */
export function checkButtons(settings: Settings, workers: WorkerPresence[]): Finding[] {
  if (![...settings.boards.values()].some(({ escalationChannel }) => escalationChannel)) return [];
  const obstacle = findButtonObstacle(settings, workers);
  const message = obstacle
    ? `Alerts carry no buttons, because ${obstacle.cause}. ${obstacle.fix ?? "Type the commands that they show."}`
    : "Alerts carry buttons. OpenClaw must admit each operator in the escalation channel.";
  return [ok("chat", message)];
}
