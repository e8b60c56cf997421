import { loadKnownAgents } from "../board/access/agents.ts";
import { agentContext } from "../board/access/visibility.ts";
import type { Board, Context } from "../board/board.ts";
import { BulletinError } from "../common/errors.ts";
import { foldName } from "../config/groups.ts";
import { type Env, type Guard, SETTINGS_FILE } from "../config/settings.ts";
import { planReviews } from "../guards/ask-board.ts";
import type { Tx } from "../store/store.ts";
import type { WorkerPresence } from "../store/workers.ts";
import { checkAssistantHooks } from "./assistant-hooks.ts";
import { error, type Finding, ok, some, warning } from "./finding.ts";

/** A gateway that still runs an earlier release of the plugin has no hook. */
export const listGatewayHooks = (workers: WorkerPresence[]): string[] =>
  workers.some(({ facts }) => facts.holdsCalls === true) ? ["OpenClaw"] : [];

async function checkGuard(tx: Tx, board: Board, guard: Guard): Promise<Finding[]> {
  const caller = { actor: { kind: "operator", id: "doctor" } } as const;
  const anyone: Context = { board, caller, settings: board.settings() };
  try {
    for (const context of [anyone, ...(guard.agents ?? []).map((id) => agentContext(board, id))])
      await planReviews(tx, context, [guard]);
    return [];
  } catch (cause) {
    if (!(cause instanceof BulletinError)) throw cause;
    const message = `Calls that the guard ${guard.name} holds cannot be approved. ${cause.message}`;
    return [error("guards", "guard_cannot_ask", message, `Edit guards.${guard.name} in ${SETTINGS_FILE}.`)];
  }
}

/** A misspelt name would leave that agent's calls unchecked, with no other sign. */
function checkAgents({ name, agents }: Guard, known: Set<string>): Finding[] {
  const unknown = (agents ?? []).filter((id) => !known.has(id));
  if (unknown.length === 0) return [];
  const message = `The guard ${name} is for ${some(unknown)}, and no known agent or active hook here has that name.`;
  const fix = `Check the spelling of guards.${name}.agents in ${SETTINGS_FILE}.`;
  return [warning("guards", "guard_agent_unknown", message, fix)];
}

/** `gateways` names those in which a hook is active. With no guards set there is nothing to say. */
export async function checkGuards(board: Board, gateways: string[], env: Env): Promise<Finding[]> {
  const { guards } = board.settings();
  if (guards.length === 0) return [];
  const names = some(guards.map(({ name }) => name));
  const assistants = checkAssistantHooks(board.home, env);
  const hooks = [...gateways, ...assistants.active.map(({ title, agentId }) => `${title} (as ${agentId})`)];
  const findings = [
    hooks.length > 0
      ? ok("guards", `Calls are checked in ${hooks.join(", ")} against: ${names}.`)
      : error(
          "guards",
          "no_guard_hook",
          `Guards are set (${names}), but no hook is active, so no call is held.`,
          "Start the gateway with the plugin loaded, or run: bulletin hook install claude|codex|gemini",
        ),
    ...assistants.findings,
  ];
  const { all } = await board.store.read((tx) => loadKnownAgents(tx, board, board.settings()));
  const known = new Set([...all, ...assistants.active.map(({ agentId }) => foldName(agentId))]);
  for (const guard of guards)
    findings.push(
      ...checkAgents(guard, known),
      ...(await board.store.read((tx) => checkGuard(tx, board, guard))),
    );
  return findings;
}
