import { formatDollars } from "../account/bill.ts";
import { plural } from "../account/phrases.ts";
import type { Caller } from "../board/board.ts";
import { discloseFailures } from "../board/operations/outbox.ts";
import { expandNames } from "../config/groups.ts";
import { actsAsPoster, hasWaker } from "../config/outside-agents.ts";
import type { Settings } from "../config/settings.ts";
import { MINUTE_MS } from "../core/policy.ts";
import { readMark } from "../store/marks.ts";
import { countFailingDeliveries, findFailedWakes, findStuckDeliveries } from "../store/outbox/health.ts";
import { countDeliveries, listDeliveries } from "../store/outbox/inspect.ts";
import type { Tx } from "../store/store.ts";
import { countWakesInLastDay, findAgentsWithoutCost, findCostExpiry, PAUSED_MARK } from "../store/wakes.ts";
import type { WorkerPresence } from "../store/workers.ts";
import { error, type Finding, ok, orOk, some, warning } from "./finding.ts";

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
    wakeable.some(([id, agent]) => actsAsPoster(agent) && !reviewers.has(id)) ||
    [...settings.boards.values()].some((board) => board.bulletinBoardChannel ?? board.escalationChannel);
  if (!needed && wakeable.length > 0)
    return ok(
      "worker",
      'No worker is running. "bulletin ask", "bulletin post --wait" and "bulletin hook" wake the seats themselves.',
    );
  return (needed ? error : warning)(
    "worker",
    "no_worker",
    "No worker is running, so only gates and hooks wake agents. Whatever else is queued will wait.",
    hasHost ? START_GATEWAY : "Run: bulletin serve",
  );
}

/** A worker that can take a delivery does so within a second; this leaves room for a backlog. */
const STUCK_AFTER_MS = 5 * MINUTE_MS;

async function checkDeadLetters(tx: Tx, caller: Caller): Promise<Finding[]> {
  const [first] = await discloseFailures(tx, await listDeliveries(tx, "dead", 1), caller);
  if (!first) return [];
  const message = `${plural(await countDeliveries(tx, "dead"), "dead letter")}. The first, a ${first.kind}: ${first.error}`;
  return [error("outbox", "dead_letters", message, "Fix the cause, then run: bulletin outbox resend --all")];
}

async function checkFailing(tx: Tx, { isOverheard }: Caller): Promise<Finding[]> {
  const rows = await countFailingDeliveries(tx);
  // An agent that fails as it is told an outcome may print a held call's answers.
  return rows.map(({ kind, count, cause }) =>
    warning(
      "outbox",
      "deliveries_failing",
      `Being tried again after a failure: ${plural(count, `${kind} message`)}.${isOverheard && kind === "tell" ? "" : ` ${cause}`}`,
      "Fix the cause; nothing is lost meanwhile. See: bulletin outbox",
    ),
  );
}

async function checkFailedWakes(tx: Tx, caller: Caller): Promise<Finding[]> {
  const rows = (await findFailedWakes(tx)).map((row) => ({ ...row, bulletinId: row.id, error: row.failure }));
  return (await discloseFailures(tx, rows, caller)).map(({ agent_id, error: failure, id }) =>
    warning(
      "outbox",
      "wakes_failing",
      `${agent_id} was woken for ${id} and has not answered: ${failure}`,
      `Check that agent's model, tools or command, then run: bulletin retry ${id}`,
    ),
  );
}

async function checkKeptBackWakes(tx: Tx, { maxWakesPerDay, maxCostPerDay }: Settings): Promise<Finding[]> {
  if ((await readMark(tx, PAUSED_MARK)) !== null) {
    return [warning("outbox", "paused", "Wakes are paused.", "Run: bulletin resume")];
  }
  if (maxCostPerDay !== null && (await findCostExpiry(tx, maxCostPerDay)) !== null) {
    const message = `The last 24 hours' wakes cost ${formatDollars(maxCostPerDay)} or more, which reaches maxCostPerDay, so wakes wait.`;
    return [warning("outbox", "cost_cap_reached", message, "Raise maxCostPerDay, or wait.")];
  }
  const count = await countWakesInLastDay(tx);
  if (count < maxWakesPerDay) return [];
  const message = `The last 24 hours had ${plural(count, "wake")}, which reaches maxWakesPerDay, so wakes wait.`;
  return [warning("outbox", "wake_cap_reached", message, "Raise maxWakesPerDay, or wait.")];
}

async function checkUncountedWakes(tx: Tx): Promise<Finding[]> {
  const agentIds = await findAgentsWithoutCost(tx);
  if (agentIds.length === 0) return [];
  const message = `In the last 24 hours, wakes of ${some(agentIds)} revealed no cost, so maxCostPerDay did not count them.`;
  const fix =
    "Give a seat a price, or an OpenClaw model a cost in openclaw.json. maxWakesPerDay bounds the rest.";
  return [warning("outbox", "cost_not_counted", message, fix)];
}

async function checkStuck(tx: Tx, wakesAreKeptBack: boolean): Promise<Finding[]> {
  const rows = await findStuckDeliveries(tx, tx.nowMs - STUCK_AFTER_MS);
  const agentsAwaiting = (kind: string) => rows.flatMap((row) => (row.kind === kind && row.recipient) || []);
  const wakeFix =
    'An OpenClaw agent needs its gateway running; one with a command or webhook needs "bulletin serve".';
  const stuck = (what: string, fix: string) =>
    error(
      "outbox",
      "stuck_deliveries",
      `${what} have been due for over 5 minutes, and no worker takes them.`,
      fix,
    );
  const [woken, told] = [wakesAreKeptBack ? [] : agentsAwaiting("wake"), agentsAwaiting("tell")];
  return [
    woken.length > 0 && stuck(`Wakes for ${some(woken)}`, wakeFix),
    told.length > 0 && stuck(`Outcomes for ${some(told)}`, wakeFix),
    rows.some(({ kind }) => kind !== "wake" && kind !== "tell") &&
      stuck("Chat messages", 'Start the gateway, or set botToken and run "bulletin serve".'),
  ].filter((finding) => finding !== false);
}

export async function checkOutbox(tx: Tx, settings: Settings, caller: Caller): Promise<Finding[]> {
  const keptBack = await checkKeptBackWakes(tx, settings);
  const findings = [
    ...keptBack,
    ...(settings.maxCostPerDay === null ? [] : await checkUncountedWakes(tx)),
    ...(await checkStuck(tx, keptBack.length > 0)),
    ...(await checkFailedWakes(tx, caller)),
    ...(await checkFailing(tx, caller)),
    ...(await checkDeadLetters(tx, caller)),
  ];
  return orOk(findings, "outbox", "No stuck wakes and no dead letters.");
}
