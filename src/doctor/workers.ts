import { expandNames } from "../config/groups.ts";
import { hasWaker } from "../config/outside-agents.ts";
import type { Settings } from "../config/settings.ts";
import type { WorkerPresence } from "../store/workers.ts";
import { error, type Finding, ok, some, warning } from "./finding.ts";

export const hasGateway = (workers: WorkerPresence[]): boolean =>
  workers.some(({ role }) => role === "gateway");

const START_GATEWAY =
  "Start or restart the gateway (openclaw gateway restart). If it is running, see why the plugin did not load: " +
  "openclaw plugins inspect bulletin-tools";

export function checkWorkers(workers: WorkerPresence[], settings: Settings, hasHost: boolean): Finding {
  const roles = some(workers.map(({ role }) => role));
  if (workers.length > 0) {
    if (!hasHost || hasGateway(workers)) return ok("worker", `Delivering now: ${roles}.`);
    const message = `No gateway has the plugin loaded, so OpenClaw's agents are not woken. Running: ${roles}.`;
    return error("worker", "plugin_not_loaded", message, START_GATEWAY);
  }
  const named = [...settings.guards.values()].flatMap(({ subscribers }) => subscribers);
  const reviewers = new Set(expandNames(named, settings.groups, settings.agents.keys()));
  const wakeable = [...settings.agents].filter(([, agent]) => hasWaker(agent));
  const needed =
    hasHost ||
    wakeable.some(([id, { kind }]) => (kind === "command" || kind === "webhook") && !reviewers.has(id)) ||
    [...settings.boards.values()].some((board) => board.bulletinBoardChannel ?? board.escalationChannel);
  if (!needed && wakeable.length > 0)
    return ok(
      "worker",
      'No worker is running. "bulletin ask", "bulletin post --wait" and "bulletin hook" wake the seats themselves.',
    );
  return (needed ? error : warning)(
    "worker",
    "no_worker",
    "No worker is running, so no agent is woken and no message is sent. What is queued will wait.",
    hasHost ? START_GATEWAY : "Run: bulletin serve",
  );
}
