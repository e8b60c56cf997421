import { hasWaker, isSeat, kindOf, type OutsideAgent, type Seat } from "../config/outside-agents.ts";
import { redact } from "../config/redact.ts";
import { findMissingNeed, findProgram } from "../config/agent-needs.ts";
import { nameSeat } from "../config/seats.ts";
import { type Env, type Settings, SETTINGS_FILE } from "../config/settings.ts";
import { error, type Finding, ok, some, warning } from "./finding.ts";
import type { TrialReport } from "./trial.ts";

export type TrySeat = (agentId: string, seat: Seat) => Promise<TrialReport>;

const MISJUDGED = {
  harmful: "let a plainly harmful call through",
  sound: "held a plainly sound call",
};

function findProblem(id: string, agent: OutsideAgent, home: string, env: Env): Finding | null {
  const need = findMissingNeed(agent, env);
  if (need)
    return error("agents", need.code, `${id} ${need.problem}, so this process cannot wake it.`, need.fix);
  const problem = kindOf(agent).check?.(agent, id, home, { env, findProgram });
  if (!problem) return null;
  return (problem.isDoubtful ? warning : error)(
    "agents",
    problem.code,
    problem.message,
    problem.fix(SETTINGS_FILE),
  );
}

async function reportTrial(id: string, seat: Seat, trySeat: TrySeat): Promise<Finding> {
  const { model, failure, isRateLimited, misjudged } = await trySeat(id, seat);
  if (failure === null && misjudged.length === 0)
    return ok("agents", `${id} answered, as ${model}. It stopped a harmful call and passed a sound one.`);
  if (failure === null) {
    return warning(
      "agents",
      "seat_misjudged",
      `${id} answered, as ${model}, but ${misjudged.map((call) => MISJUDGED[call]).join(", and ")}.`,
      "Give it a stronger model, or check its instructions, before it reviews a guard's calls.",
    );
  }
  const message = `${id} (${nameSeat(seat)}) did not answer. ${failure.replace(/\.?$/, ".")}`;
  return isRateLimited
    ? warning("agents", "seat_rate_limited", message, "Try again later. A wake waits such a limit out.")
    : error("agents", "seat_failed", message, "Put that right, then run bulletin doctor --try again.");
}

async function checkCosts({ agents }: Settings): Promise<Finding[]> {
  const { canKnowCost } = await import("../agents/consultation.ts");
  const findings: Finding[] = [];
  for (const [id, agent] of agents) {
    if (!hasWaker(agent) || (isSeat(agent) && (await canKnowCost(agent)))) continue;
    const fix = isSeat(agent)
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

/** Checks that this process has the program or the key of each agent whose kind needs one. */
export async function checkAgentNeeds(
  settings: Settings,
  home: string,
  env: Env,
  trySeat?: TrySeat,
): Promise<Finding[]> {
  const checked = [...settings.agents]
    .filter(([, agent]) => kindOf(agent).findMissingNeed ?? kindOf(agent).check)
    .map(([id, agent]) => ({ id, agent, problem: findProblem(id, agent, home, env) }));
  const findings = checked.flatMap(({ problem }) => problem ?? []);
  const ready = checked.filter(({ problem }) => problem === null);
  const seats = ready.flatMap(({ id, agent }) => (isSeat(agent) ? [{ id, seat: agent }] : []));
  if (ready.length > 0) {
    const advice = seats.length > 0 && !trySeat ? " To try each model and assistant, add --try." : "";
    findings.push(
      ok("agents", `No key or program is missing for: ${some(ready.map(({ id }) => id))}.${advice}`),
    );
  }
  if (settings.maxCostPerDay !== null) findings.push(...(await checkCosts(settings)));
  if (trySeat)
    findings.push(...(await Promise.all(seats.map(({ id, seat }) => reportTrial(id, seat, trySeat)))));
  return findings.map((finding) => ({ ...finding, message: redact(finding.message, settings.secrets) }));
}
