import { existsSync } from "node:fs";
import { parseArgs } from "node:util";
import { BulletinError, messageOf } from "../../common/errors.ts";
import { readUpTo } from "../../common/read-up-to.ts";
import { DURATION_RULE, parseDuration } from "../../config/duration.ts";
import { AGENT_ID_RULE, foldName, isAgentId } from "../../config/groups.ts";
import { resolveHome } from "../../config/home.ts";
import { isRecord } from "../../config/read-file.ts";
import type { Env } from "../../config/settings.ts";
import { findHostName, HOOK_HOSTS, HOST_NAMES, type HostName } from "./hosts.ts";
import type { ToolCall } from "../match.ts";
import type { Io } from "../../common/terminal.ts";

const MAX_EVENT_MB = 64;
const [MIN_TIMEOUT_MS, MAX_TIMEOUT_MS] = [5000, 86_400_000];

export const NO_REMOTE_GUARDS =
  "BULLETIN_URL names a server, and guards cannot be checked over HTTP. Give --home a mailroom on this machine, " +
  "which can share the server's PostgreSQL database.";

/** How the hook was started. */
export interface Invocation {
  hostName: HostName;
  agentId: string;
  home: string;
  /** How long the assistant lets the hook run. */
  timeoutMs: number;
}

const misuse = (message: string): BulletinError => new BulletinError("usage", message);

export function requireHostName(typed: string | undefined): HostName {
  const name = findHostName(typed);
  if (!name)
    throw misuse(`There is no hook for ${JSON.stringify(typed)}. Name one of ${HOST_NAMES.join(", ")}.`);
  return name;
}

export function readTimeout(typed: string): number {
  const ms = parseDuration(typed);
  if (!ms || ms < MIN_TIMEOUT_MS || ms > MAX_TIMEOUT_MS)
    throw misuse(`--timeout must be from 5s to 1d, given as ${DURATION_RULE}.`);
  return ms;
}

function parseFlags(args: string[]) {
  const text = { type: "string" } as const;
  try {
    return parseArgs({ args, allowPositionals: true, options: { as: text, home: text, timeout: text } });
  } catch (error) {
    throw misuse(`${messageOf(error).split(". ")[0]}. The hook takes --as, --home and --timeout.`);
  }
}

export function readInvocation(argv: string[], env: Env): Invocation {
  const { values, positionals } = parseFlags(argv);
  const hostName = requireHostName(positionals.slice(1).join(" "));
  // An assistant that the board woke as a command is that agent, as it is for every other command.
  const agentId = foldName(env.BULLETIN_AGENT?.trim() || values.as || "");
  if (!isAgentId(agentId)) throw misuse(`Give the hook --as and the assistant's agent id: ${AGENT_ID_RULE}.`);
  if (values.home === undefined && env.BULLETIN_URL?.trim())
    throw new BulletinError("local_only", NO_REMOTE_GUARDS);
  const timeoutMs =
    values.timeout === undefined ? HOOK_HOSTS[hostName].defaultTimeoutMs : readTimeout(values.timeout);
  const home = resolveHome(values.home, env);
  // A mailroom that was moved, or is on a disk that is not mounted, would read as one with no guards.
  if (values.home !== undefined && !existsSync(home))
    throw misuse(
      `Its mailroom ${home} is gone. If it has moved, "bulletin hook install ${hostName}" must be run again.`,
    );
  return { hostName, agentId, home, timeoutMs };
}

/** Null if the event is over the limit. */
export function readEvent({ stdin }: Io): Promise<Buffer | null> {
  if (stdin.isTTY)
    throw misuse('It reads an event on standard input. To set it up, run "bulletin hook install NAME".');
  return readUpTo(stdin, MAX_EVENT_MB * 1024 * 1024);
}

function parseJson(bytes: Buffer): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    return undefined;
  }
}

export function parseCall(bytes: Buffer | null, { hostName, agentId }: Invocation, env: Env): ToolCall {
  if (!bytes) throw misuse(`The call is over the limit of ${MAX_EVENT_MB} MB. Split it into smaller calls.`);
  const event = parseJson(bytes);
  if (!isRecord(event) || typeof event.tool_name !== "string" || event.tool_input === undefined) {
    const { title, event: name } = HOOK_HOSTS[hostName];
    throw misuse(`Standard input must be ${title}'s ${name} event: JSON with tool_name and tool_input.`);
  }
  const cwd = typeof event.cwd === "string" ? event.cwd : null;
  return {
    agentId,
    tool: event.tool_name,
    args: event.tool_input,
    cwd,
    causeId: env.BULLETIN_CAUSE || undefined,
  };
}
