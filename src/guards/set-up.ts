import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Board } from "../board/board.ts";
import { usageError } from "../common/errors.ts";
import { addToJson5, replaceFile } from "../config/edit-file.ts";
import { COMMA, expandNames, foldName } from "../config/groups.ts";
import { findStateDir } from "../config/home.ts";
import { readHostConfig } from "../config/host-config.ts";
import { isSeat } from "../config/outside-agents.ts";
import { readSeatWord } from "../config/seats.ts";
import { type Env, type Guard, RISKS, type Settings, SETTINGS_FILE } from "../config/settings.ts";
import { NO_CHOICES, settingsTemplate } from "../config/template.ts";
import { checkSeats, type Chosen, chooseSeats } from "../gate/choose-seats.ts";
import type { Client } from "../gate/client.ts";
import { addSeats } from "../gate/own-seats.ts";
import { HOOK_HOSTS, type HostName, readTimeout } from "./hook/hosts.ts";
import { installHook } from "./hook/install.ts";
import { isGuarded } from "./match.ts";

/** The guard that `hook install --with` and `init --guard` write. */
const RISKY = "risky";

/** The board, knowing the agents of its OpenClaw even if the gateway has never started. */
export function addHostAgents(board: Board, env: Env): Board {
  const stateDir = findStateDir(board.home, env);
  const host = board.home === join(stateDir, "mailroom") ? readHostConfig(stateDir, env) : null;
  return { ...board, hostAgents: () => host?.agents.map(({ id }) => id) ?? [] };
}

/** Reads and checks the names as `ask` does. A group stays a group, so that the guard follows its members. */
export async function chooseReviewers(client: Client, given: string[]): Promise<Chosen> {
  const knowing = { ...client, board: addHostAgents(client.board, client.io.env) };
  const { subscribers, seats } = await chooseSeats(knowing, given);
  await checkSeats(knowing, { subscribers, seats }, "Nothing was set up.");
  const { groups } = client.board.settings();
  const kept = given
    .flatMap((each) => each.split(COMMA).map(foldName))
    .filter(
      (name) =>
        groups.has(name) && expandNames([name], groups, ["*"]).every((id) => subscribers.includes(id)),
    );
  const members = expandNames(kept, groups, []);
  return { subscribers: [...new Set(kept), ...subscribers.filter((id) => !members.includes(id))], seats };
}

/** The guards that would ask the seat of this name, were it not also the name of the agent that makes the call. */
export function listSkipping({ agents, groups, guards }: Settings, agentId: string): Guard[] {
  const agent = agents.get(agentId);
  if (!agent || !isSeat(agent)) return [];
  return guards.filter(
    (guard) =>
      (guard.agents?.includes(agentId) ?? true) &&
      expandNames(guard.subscribers, groups, agents.keys()).includes(agentId),
  );
}

/**
 * The name under which an assistant makes its calls, when none is given. Nobody reviews their own call, so it steps aside
 * for a reviewer of the same name, unless a guard or a board knows it by that name.
 */
function nameCaller(board: Board, chosen: Chosen | undefined, usual: string, env: Env): string {
  const settings = addSeats(board, chosen?.seats ?? [], env).settings();
  const { agents, boards, groups, guards } = settings;
  const agent = agents.get(usual);
  const isChosen = expandNames(chosen?.subscribers ?? [], groups, []).includes(usual);
  const isReviewer = (isChosen && agent && isSeat(agent)) || listSkipping(settings, usual).length > 0;
  const named = [
    ...guards.flatMap((guard) => guard.agents ?? []),
    ...[...boards.values()].flatMap(({ members }) => members ?? []),
  ];
  return isReviewer && !expandNames(named, groups, agents.keys()).includes(usual)
    ? `${usual}-session`
    : usual;
}

function describeLimits(guard: Guard): string[] {
  const coversShells = ["exec", "Bash"].every((tool) =>
    isGuarded([guard], { agentId: null, tool, args: "ls" }),
  );
  const risks = guard.risks.length > 0 ? `only the risks ${guard.risks.join(", ")}` : "no risks";
  return [
    ...(guard.risks.length < RISKS.length ? [risks] : []),
    ...(coversShells ? [] : [`only the tools ${guard.tools.join(", ")}`]),
    ...(guard.agents ? [`only the agents ${guard.agents.join(", ")}`] : []),
  ];
}

const describeDisclosure = (conversation: boolean): string =>
  "For each held call, the reviewers and their model providers are sent " +
  (conversation
    ? "what you wrote in that conversation, the agent's latest tool calls with their output, "
    : "") +
  "the scripts that the call runs, and the files and commits that it touches. Secrets that are found are masked, and " +
  "an assistant that reviews may read the repository." +
  (conversation ? " To leave out the conversation, set conversation: false on the guard." : "");

/** All that a set-up command says of the guard. */
function describeGuard(file: string, before: Guard | undefined, added: string[], asked: string[]): string {
  const names = asked.join(", ");
  if (!before)
    return `The guard ${RISKY} is now in ${file}. It holds shell commands that destroy or publish something, and asks ${names}.\n${describeDisclosure(true)}`;
  const limits = describeLimits(before);
  return [
    `The guard ${RISKY} was already in ${file}.`,
    added.length > 0
      ? `It now also asks ${added.join(", ")}, so a call needs ${names}.`
      : `It asks ${names}.`,
    ...(limits.length > 0 ? [`As you wrote it, it names ${limits.join(", and ")}.`] : []),
    `To drop a reviewer or change what is held, edit it there.\n${describeDisclosure(before.conversation)}`,
  ].join(" ");
}

/** Writes the guard, and its seats under `agents`. A guard of that name that is already there only gains reviewers. */
export function writeGuard(board: Board, { subscribers, seats }: Chosen) {
  const { agents, groups, guards } = board.settings();
  const file = join(board.home, SETTINGS_FILE);
  // Unlike `readText`, this keeps a byte order mark.
  const original = existsSync(file) ? readFileSync(file, "utf8") : settingsTemplate(NO_CHOICES);
  let text = original;
  for (const { id, entry } of seats.flatMap((word) => readSeatWord(word) ?? []))
    if (!agents.has(id)) text = addToJson5(text, ["agents", id], entry);

  const before = guards.find(({ name }) => name === RISKY);
  const earlier = before?.subscribers ?? [];
  const expand = (names: string[]): string[] => expandNames(names, groups, ["*"]);
  const added = subscribers.filter((name) => expand([name]).some((id) => !expand(earlier).includes(id)));
  if (!before) text = addToJson5(text, ["guards", RISKY], { risks: "all", subscribers });
  else if (added.length > 0) text = addToJson5(text, ["guards", RISKY, "subscribers"], added);

  const changed = text !== original;
  mkdirSync(board.home, { recursive: true, mode: 0o700 });
  if (changed) replaceFile(file, text);
  const asked = before ? [...earlier, ...added] : subscribers;
  return {
    name: RISKY,
    file,
    subscribers: asked,
    changed,
    message: describeGuard(file, before, added, asked),
  };
}

export interface HookChoices {
  /** The reviewers of a guard to write beside the hook. */
  with?: string[];
  timeout?: string;
}

/** Installs an assistant's hook under the caller's name, if it is an agent's. `lines` say what was done. */
export async function setUpHook(client: Client, name: HostName, choices: HookChoices) {
  const { board, caller, io } = client;
  if (process.platform === "win32")
    throw usageError(
      `This writes a command for a POSIX shell. On Windows, add "bulletin hook ${name}" by hand.`,
    );
  const timeoutMs = choices.timeout === undefined ? undefined : readTimeout(choices.timeout);
  // Settings that cannot be read would have the hook block every call.
  board.settings();
  const chosen = choices.with && (await chooseReviewers(client, choices.with));
  const nameAgent = (usual: string): string =>
    caller.actor.kind === "agent" ? caller.actor.id : nameCaller(board, chosen, usual, io.env);
  const { file, agentId, changed } = installHook(name, { home: board.home, nameAgent, timeoutMs }, io.env);
  const guard = chosen && writeGuard(board, chosen);

  const { title, nextStep } = HOOK_HOSTS[name];
  const { guards } = board.settings();
  const disclosure =
    guards.length > 0 ? [describeDisclosure(guards.some(({ conversation }) => conversation))] : [];
  const lines = [
    `The hook is ${changed ? "now" : "already"} in ${file}. It checks ${title}'s calls as the agent ${agentId}.`,
    ...(guard ? [guard.message] : disclosure),
    nextStep,
  ];
  return { lines, file, agentId, changed, guard };
}
