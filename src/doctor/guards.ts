import { loadKnownAgents } from "../board/access/agents.ts";
import { agentContext } from "../board/access/visibility.ts";
import type { Board, Context } from "../board/board.ts";
import { BulletinError } from "../common/errors.ts";
import { foldName } from "../config/groups.ts";
import { type Env, type Guard, type Settings, SETTINGS_FILE } from "../config/settings.ts";
import { planReviews } from "../guards/ask-board.ts";
import { HOOK_HOSTS, HOST_NAMES, type HostName } from "../guards/hook/hosts.ts";
import { addHostAgents, listSkipping } from "../guards/set-up.ts";
import type { Tx } from "../store/store.ts";
import type { WorkerPresence } from "../store/workers.ts";
import { type ActiveHook, checkAssistantHooks, checkHook } from "./assistant-hooks.ts";
import { error, type Finding, ok, some, warning } from "./finding.ts";

/** A gateway that still runs an earlier release of the plugin has no hook. */
export const listGatewayHooks = (workers: WorkerPresence[]): string[] =>
  workers.some(({ facts }) => facts.holdsCalls === true) ? ["OpenClaw"] : [];

async function checkGuard(tx: Tx, board: Board, guard: Guard, hookAgents: string[]): Promise<Finding[]> {
  const caller = { actor: { kind: "operator", id: "doctor" } } as const;
  const anyone: Context = { board, caller, settings: board.settings() };
  try {
    for (const context of [anyone, ...(guard.agents ?? hookAgents).map((id) => agentContext(board, id))])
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

/** An assistant that makes its calls under a reviewer's name is taken for that reviewer. */
function checkHookNames(settings: Settings, hooks: ActiveHook[]): Finding[] {
  return hooks.flatMap(({ name, title, agentId }) => {
    const guards = listSkipping(settings, foldName(agentId)).map((guard) => guard.name);
    if (guards.length === 0) return [];
    const message = `${title} makes its calls as ${agentId}, so the reviewer ${agentId} is not asked about them under: ${some(guards)}.`;
    const fix = `Run "bulletin hook install ${name} --as ${name}-session", and use that name wherever the settings mean its calls.`;
    return warning("guards", "guard_skips_reviewer", message, fix);
  });
}

const noteNothingGuarded = (name: HostName): Finding =>
  warning(
    "guards",
    "nothing_guarded",
    `${HOOK_HOSTS[name].title} has the hook, but nothing is guarded yet.`,
    `Name the reviewers of risky commands: bulletin hook install ${name} --with SEATS`,
  );

/** Whether each guard has reviewers whom those agents can ask. */
async function checkReviewers(board: Board, hookAgents: string[]): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const guard of board.settings().guards)
    findings.push(...(await board.store.read((tx) => checkGuard(tx, board, guard, hookAgents))));
  return findings;
}

/** `gateways` names those in which a hook is active. With no guard and no assistant's hook there is nothing to say. */
export async function checkGuards(board: Board, gateways: string[], env: Env): Promise<Finding[]> {
  const { guards } = board.settings();
  const assistants = checkAssistantHooks(board.home, env);
  if (guards.length === 0)
    return [
      ...assistants.active.map(({ name }) => noteNothingGuarded(name)),
      // A broken hook blocks every call even so.
      ...assistants.findings.filter(({ code }) => code === "hook_broken"),
    ];
  const names = some(guards.map(({ name }) => name));
  const hooks = [...gateways, ...assistants.active.map(({ title, agentId }) => `${title} (as ${agentId})`)];
  const findings = [
    hooks.length > 0
      ? ok("guards", `Calls are checked in ${hooks.join(", ")} against: ${names}.`)
      : error(
          "guards",
          "no_guard_hook",
          `Guards are set (${names}), but no hook is active, so no call is held.`,
          `Remove them from ${SETTINGS_FILE}, start the gateway with the plugin loaded, or run: bulletin hook install claude|codex|gemini`,
        ),
    ...assistants.findings,
  ];
  const { all } = await board.store.read((tx) => loadKnownAgents(tx, board, board.settings()));
  const hookAgents = assistants.active.map(({ agentId }) => foldName(agentId));
  const known = new Set([...all, ...hookAgents]);
  return [
    ...findings,
    ...checkHookNames(board.settings(), assistants.active),
    ...guards.flatMap((guard) => checkAgents(guard, known)),
    ...(await checkReviewers(board, hookAgents)),
  ];
}

/** What is wrong with a hook that was just installed, and with the guard, if one was written beside it. */
export async function checkNewHook(
  board: Board,
  { name, agentId, guard }: { name: HostName; agentId: string; guard: object | undefined },
  env: Env,
): Promise<Finding[]> {
  const settings = board.settings();
  const others = HOST_NAMES.filter((each) => each !== name).flatMap(
    (each) => checkHook(each, board.home, env).active,
  );
  return [
    ...checkHook(name, board.home, env).findings.filter(({ code }) => code !== "hook_not_trusted"),
    ...checkHookNames(settings, [{ name, title: HOOK_HOSTS[name].title, agentId }, ...others]),
    ...(guard ? await checkReviewers(addHostAgents(board, env), [agentId]) : []),
    ...(settings.guards.length === 0 ? [noteNothingGuarded(name)] : []),
  ];
}
