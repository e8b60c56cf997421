import { existsSync, statSync } from "node:fs";
import { basename, resolve } from "node:path";
import type { OutsideAgent } from "../config/outside-agents.ts";
import { redact } from "../config/redact.ts";
import { findLack, findProgram, listOwnVariables } from "../config/seat-needs.ts";
import { nameSeat, type Seat } from "../config/seats.ts";
import { type Env, type Settings, SETTINGS_FILE } from "../config/settings.ts";
import { error, type Finding, ok, some, warning } from "./finding.ts";

/** Calls a seat once. */
export type TrySeat = (
  agentId: string,
  seat: Seat,
) => Promise<{ model: string; failure: string | null; isRateLimited: boolean }>;

/** What an interpreter is given to run. Another program may read such a name in its own way, so a miss only warns. */
const SCRIPT = /^[^\s:-][^:]*\.(?:[cm]?[jt]s|py|rb|sh)$/;

function findMissingScript(id: string, argument: string, folder: string): Finding | null {
  const path = resolve(folder, argument);
  if (!SCRIPT.test(argument) || existsSync(path)) return null;
  const fix = `Correct agents.${id}.command in ${SETTINGS_FILE}.`;
  return warning(
    "agents",
    "missing_program",
    `${id} runs ${JSON.stringify(path)}, which was not found.`,
    fix,
  );
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

function findProblem(id: string, agent: OutsideAgent, home: string, env: Env): Finding | null {
  const lack = findLack(agent, env);
  if (lack)
    return error("agents", lack.code, `${id} ${lack.problem}, so this process cannot wake it.`, lack.fix);
  if (agent.kind !== "command" && agent.kind !== "assistant") return null;
  if (agent.cwd && !isFolder(agent.cwd)) {
    const fix = `Correct agents.${id}.cwd in ${SETTINGS_FILE}.`;
    return error("agents", "missing_folder", `${id} is to run in ${agent.cwd}, which is not a folder.`, fix);
  }
  if (agent.kind === "assistant") return null;
  const [program = "", argument = ""] = agent.command;
  const folder = agent.cwd ?? home;
  const path = basename(program) === program ? program : resolve(folder, program);
  if (findProgram(path, { ...env, ...listOwnVariables(agent) }))
    return findMissingScript(id, argument, folder);
  return error(
    "agents",
    "missing_program",
    `${id} runs ${JSON.stringify(path)}, which was not found or is not executable.`,
    `Install it, or correct agents.${id}.command in ${SETTINGS_FILE}. Give each argument as an item of its own.`,
  );
}

async function reportTrial(id: string, seat: Seat, trySeat: TrySeat): Promise<Finding> {
  const { model, failure, isRateLimited } = await trySeat(id, seat);
  if (failure === null) return ok("agents", `${id} answered, as ${model}.`);
  const message = `${id} (${nameSeat(seat)}) did not answer. ${failure.replace(/\.?$/, ".")}`;
  return isRateLimited
    ? warning("agents", "seat_rate_limited", message, "Try again later. A wake waits such a limit out.")
    : error("agents", "seat_failed", message, "Put that right, then run bulletin doctor --try again.");
}

async function checkCosts({ agents }: Settings): Promise<Finding[]> {
  const { canKnowCost } = await import("../agents/usage.ts");
  const findings: Finding[] = [];
  for (const [id, agent] of agents) {
    const isSeat = agent.kind === "model" || agent.kind === "assistant";
    if (agent.kind === "passive" || (isSeat && (await canKnowCost(agent)))) continue;
    const fix = isSeat
      ? `Set agents.${id}.price in ${SETTINGS_FILE}. For a model that is free, give { input: 0, output: 0 }.`
      : `A ${agent.kind} reports no cost. Bound its wakes with maxWakesPerDay.`;
    findings.push(
      warning(
        "agents",
        "cost_unknown",
        `What ${id} costs cannot be known, so maxCostPerDay does not count it.`,
        fix,
      ),
    );
  }
  return findings;
}

/** Checks that this process has the program or the key of each command, model and assistant. */
export async function checkSeats(
  settings: Settings,
  home: string,
  env: Env,
  trySeat?: TrySeat,
): Promise<Finding[]> {
  const checked = [...settings.agents]
    .filter(([, { kind }]) => kind !== "passive" && kind !== "webhook")
    .map(([id, agent]) => ({ id, agent, problem: findProblem(id, agent, home, env) }));
  const findings = checked.flatMap(({ problem }) => problem ?? []);
  const ready = checked.filter(({ problem }) => problem === null);
  const seats = ready.flatMap(({ id, agent }) =>
    agent.kind === "model" || agent.kind === "assistant" ? [{ id, seat: agent }] : [],
  );
  if (ready.length > 0) {
    const advice = seats.length > 0 && !trySeat ? " To call each model and assistant once, add --try." : "";
    findings.push(
      ok("agents", `No key or program is missing for: ${some(ready.map(({ id }) => id))}.${advice}`),
    );
  }
  if (settings.maxCostPerDay !== null) findings.push(...(await checkCosts(settings)));
  if (trySeat)
    findings.push(...(await Promise.all(seats.map(({ id, seat }) => reportTrial(id, seat, trySeat)))));
  return findings.map((finding) => ({ ...finding, message: redact(finding.message, settings.secrets) }));
}
