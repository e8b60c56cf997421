import { existsSync } from "node:fs";
import { parseArgs } from "node:util";
import { BulletinError, messageOf, usageError } from "../../common/errors.ts";
import { parseJson } from "../../common/parse-json.ts";
import { readUpTo } from "../../common/read-up-to.ts";
import { AGENT_ID_RULE, foldName, isAgentId } from "../../config/groups.ts";
import { resolveHome } from "../../config/home.ts";
import { isRecord } from "../../config/read-file.ts";
import type { Env } from "../../config/settings.ts";
import { HOOK_HOSTS, type HostName, NO_REMOTE_GUARDS, readTimeout, requireHostName } from "./hosts.ts";
import type { Verdict } from "../hold-call.ts";
import { findInteractive, isGuarded, matchGuards, type ToolCall } from "../match.ts";
import { readGuards } from "../read-guards.ts";
import type { HookProcess } from "./fail-closed.ts";
import { isTalkingToBoard } from "./own-commands.ts";
import { findTampering } from "./tampering.ts";
import type { Io } from "../../common/terminal.ts";

const MAX_EVENT_MB = 64;

/** How the hook was started. */
export interface Invocation {
  hostName: HostName;
  agentId: string;
  home: string;
  /** How long the assistant lets the hook run. */
  timeoutMs: number;
}

function parseFlags(args: string[]) {
  const text = { type: "string" } as const;
  try {
    return parseArgs({ args, allowPositionals: true, options: { as: text, home: text, timeout: text } });
  } catch (error) {
    throw usageError(`${messageOf(error).split(". ")[0]}. The hook takes --as, --home and --timeout.`);
  }
}

function readInvocation(argv: string[], env: Env): Invocation {
  const { values, positionals } = parseFlags(argv);
  const hostName = requireHostName(positionals.slice(1).join(" "));
  // An assistant that the board woke as a command is that agent, as it is for every other command.
  const agentId = foldName(env.BULLETIN_AGENT?.trim() || values.as || "");
  if (!isAgentId(agentId))
    throw usageError(`Give the hook --as and the assistant's agent id: ${AGENT_ID_RULE}.`);
  if (values.home === undefined && env.BULLETIN_URL?.trim())
    throw new BulletinError("local_only", NO_REMOTE_GUARDS);
  const timeoutMs =
    values.timeout === undefined ? HOOK_HOSTS[hostName].defaultTimeoutMs : readTimeout(values.timeout);
  const home = resolveHome(values.home, env);
  // A mailroom that was moved, or is on a disk that is not mounted, would read as one with no guards.
  if (values.home !== undefined && !existsSync(home))
    throw usageError(
      `Its mailroom ${home} is gone. If it has moved, "bulletin hook install ${hostName}" must be run again.`,
    );
  return { hostName, agentId, home, timeoutMs };
}

/** Null if the event is over the limit. */
function readEvent({ stdin }: Io): Promise<Buffer | null> {
  if (stdin.isTTY)
    throw usageError('It reads an event on standard input. To set it up, run "bulletin hook install NAME".');
  return readUpTo(stdin, MAX_EVENT_MB * 1024 * 1024);
}

function parseCall(
  bytes: Buffer | null,
  { hostName, agentId }: Invocation,
  env: Env,
): { call: ToolCall; event: Record<string, unknown> } {
  if (!bytes)
    throw usageError(`The call is over the limit of ${MAX_EVENT_MB} MB. Split it into smaller calls.`);
  const event = parseJson(new TextDecoder().decode(bytes));
  if (!isRecord(event) || typeof event.tool_name !== "string" || event.tool_input === undefined) {
    const { title, event: name } = HOOK_HOSTS[hostName];
    throw usageError(`Standard input must be ${title}'s ${name} event: JSON with tool_name and tool_input.`);
  }
  const cwd = typeof event.cwd === "string" ? event.cwd : null;
  const call = {
    agentId,
    tool: event.tool_name,
    args: event.tool_input,
    cwd,
    causeId: env.BULLETIN_CAUSE || undefined,
  };
  return { call, event };
}

const ALLOWED = { allowed: true } as const;

/** Decides on the tool call that an assistant reports on standard input. Only a held call loads the board. */
export async function judgeEvent(argv: string[], io: Io, hook: HookProcess): Promise<Verdict> {
  const { env } = io;
  const invocation = readInvocation(argv, env);
  hook.endBy(invocation.timeoutMs - 1000);
  // Read even when it is not needed, since an assistant may count a closed pipe as a failure.
  const bytes = await readEvent(io);
  // A seat can only read, and holding its calls would leave a review waiting on itself.
  if (env.BULLETIN_SEAT) return ALLOWED;
  const guards = readGuards(invocation.home, env);
  if (guards.length === 0) return ALLOWED;

  const { call, event } = parseCall(bytes, invocation, env);
  const tampering = findTampering(call, invocation.home, env);
  if (tampering) return { allowed: false, reason: `This call did not run. ${tampering}` };
  const { title, typesUnchecked } = HOOK_HOSTS[invocation.hostName];
  const opened = typesUnchecked && isGuarded(guards, call) && findInteractive(call);
  if (opened)
    return {
      allowed: false,
      reason:
        `This call did not run. It would leave ${opened.program} waiting for input, and the guards cannot see what ${title} types there. ` +
        "Give the commands in the call itself: with -c, as in bash -c '…' or psql -c '…', as an argument, or in a here-document.",
    };
  if (matchGuards(guards, call).length === 0 || isTalkingToBoard(call)) return ALLOWED;
  const { awaitBoard } = await import("./await-board.ts");
  return awaitBoard(call, event, invocation, env, hook);
}
