import { homedir } from "node:os";
import { isRecord } from "../config/read-file.ts";
import type { Guard, Risk } from "../config/settings.ts";
import type { Talk } from "./evidence/sources.ts";
import { fold, holdsInOrder, listTexts, matchesWhole } from "./patterns.ts";
import { findPattern, isFreed } from "./shell/find-pattern.ts";
import { readShell } from "./shell/read.ts";
import type { Command, Reading } from "./shell/reading.ts";
import { listRisks } from "./shell/risks.ts";
import { wipesData } from "./shell/statements.ts";
import { findShellCall, type ShellCall } from "./shell/tools.ts";

/** A tool call, as the host reports it before running it. */
export interface ToolCall {
  agentId: string;
  tool: string;
  args: unknown;
  /** The folder in which the call would run, or null if the host does not say. */
  cwd: string | null;
  /** Where to look for its scripts if `cwd` is null. A guess may get a call held, and is never shown. */
  likelyCwd?: string | undefined;
  /** The host's name for the agent's conversation, to which the outcome goes back. */
  conversation?: string | undefined;
  /** The bulletin that the agent was woken for. The held call is a follow-up to it, which bounds nesting. */
  causeId?: string | undefined;
  /** Missing if the host gives no way to read the conversation. */
  talk?: Talk | undefined;
  /** Where the call would run if our disk is not its disk, such as "a sandbox". */
  elsewhere?: string | undefined;
}

/** A call whose agent is not known is checked against every guard. */
type Checked = { agentId: string | null; tool: string; args: unknown } & Partial<
  Pick<ToolCall, "cwd" | "likelyCwd">
>;

export type Reason =
  | { kind: "risk"; risk: Risk }
  | { kind: "pattern"; pattern: string }
  /** Its risks cannot be known. The path is null if the call itself is past the limits. */
  | { kind: "unread"; path: string | null }
  | { kind: "every_call" };

/** One cause for which a guard holds a call. */
export interface Hold {
  guard: Guard;
  reason: Reason;
  /** Null if the tool is no shell, or the cause lies in no one command. */
  command: Command | null;
  /** All that the call runs. Null if the tool is no shell. */
  reading: Reading | null;
}

/** With any prefix that an MCP client adds. */
const OWN_TOOL = /(^|[_.])bulletin_(post|respond|critique|list|update|wait)$/;

/** `mcp__prod-db__run_sql`, `mcp__prod_db__run_sql` and `mcp_prod-db_run_sql` are one tool in three assistants. */
const spellMcp = (name: string): string => name.replace(/[^\p{L}\p{N}*]+/gu, "_");

function namesTool(pattern: string, tool: string, shell: ShellCall | null): boolean {
  if (pattern === shell?.family) return true;
  const [wanted, name] = tool.startsWith("mcp_") ? [spellMcp(pattern), spellMcp(tool)] : [pattern, tool];
  // A star leaves our own tools out, or nobody could answer or contest a held call.
  return OWN_TOOL.test(tool) ? wanted === name : matchesWhole(wanted, name);
}

function readCall({ text, folder, elsewhere, language }: ShellCall): Reading {
  return readShell(text, { folder, elsewhere, language, env: { HOME: homedir() }, readsFiles: true });
}

function once<Value>(make: () => Value): () => Value {
  let made: { value: Value } | undefined;
  return () => (made ??= { value: make() }).value;
}

/** What several guards need to know of one call. Each part is worked out once, and only if it is needed. */
function examine(call: Checked, shell: ShellCall | null) {
  // Another tool has risks too, if a guard names it and it takes a command or a statement. A patch is neither.
  const named = call.tool === "apply_patch" ? {} : isRecord(call.args) ? call.args : { sql: call.args };
  const runs = shell ?? findShellCall({ tool: "exec", args: named });
  const reading = once(() => runs && readCall(runs));
  const risks = once(() => {
    const homes = [call.cwd ?? shell?.folder ?? "", homedir()];
    const { commands = [], scripts = [] } = reading() ?? {};
    const found: { risk: Risk; command: Command | null }[] = commands.flatMap((command) =>
      listRisks(command, homes).map((risk) => ({ risk, command })),
    );
    // What is typed into a session may be going to a database client.
    const statements = shell?.isTyped
      ? [shell.text]
      : listTexts(shell ? [] : [named.sql, named.query, named.statement]);
    const unparsed = scripts.flatMap(({ isParsed, text }) =>
      isParsed ? [] : text.replace(/["']/g, " ").replace(/ --/g, " "),
    );
    if (found.every(({ risk }) => risk !== "data") && [...statements, ...unparsed].some(wipesData))
      found.push({ risk: "data", command: null });
    return found;
  });
  // A pattern's last space matches the end of a text too.
  const texts = once(() => listTexts(shell ? shell.otherArgs : call.args).map((text) => fold(`${text} `)));
  /** A caption that repeats its command's own words adds nothing, whether those are held or only a mention. */
  const isInCaption = (pieces: string[]): boolean =>
    shell !== null &&
    shell.captions.some((caption) =>
      listTexts(caption).some((text) => holdsInOrder(fold(`${text} `), pieces)),
    ) &&
    !holdsInOrder(fold(`${shell.text} `), pieces);
  return { reading, risks, texts, isInCaption, shellReading: () => shell && reading() };
}

function listCauses(guard: Guard, call: ReturnType<typeof examine>): Pick<Hold, "reason" | "command">[] {
  const causes: Pick<Hold, "reason" | "command">[] = [];
  const reading = call.shellReading();
  if (guard.risks.length > 0) {
    for (const { risk, command } of call.risks())
      if (guard.risks.includes(risk)) causes.push({ reason: { kind: "risk", risk }, command });
    const { isWhole = true, unread = [], commands = [] } = call.reading() ?? {};
    if (!isWhole) causes.push({ reason: { kind: "unread", path: null }, command: null });
    for (const { path, why, language, startedBy } of unread)
      if (why !== "not_found" && (language !== "sql" || guard.risks.includes("data")))
        causes.push({ reason: { kind: "unread", path }, command: commands[startedBy] ?? null });
  }
  for (const pattern of guard.match) {
    const reason = { kind: "pattern", pattern } as const;
    const found = reading ? findPattern(pattern, reading, guard.except) : [];
    for (const command of found) causes.push({ reason, command });
    const pieces = fold(pattern).split("*");
    if (
      call.texts().some((text) => holdsInOrder(text, pieces)) ||
      (found.length === 0 && call.isInCaption(pieces))
    )
      causes.push({ reason, command: null });
  }
  if (guard.risks.length + guard.match.length === 0) {
    const commands = reading?.commands.filter(({ startedBy }) => startedBy === null) ?? [];
    const isAllFreed =
      reading?.isWhole &&
      commands.length > 0 &&
      commands.every((each) => isFreed(each, reading, guard.except));
    return isAllFreed ? [] : [{ reason: { kind: "every_call" }, command: null }];
  }
  return causes.filter(({ command }) => !(command && isFreed(command, call.reading(), guard.except)));
}

/** The guards that check this agent's calls of this tool. */
function listChecking(guards: readonly Guard[], call: Checked, shell: ShellCall | null): Guard[] {
  const tool = call.tool.trim().toLowerCase();
  const agentId = call.agentId?.trim().toLowerCase();
  return guards.filter(
    ({ tools, agents }) =>
      tools.some((pattern) => namesTool(pattern, tool, shell)) &&
      (!agentId || !agents || agents.includes(agentId)),
  );
}

/** Whether any guard looks at this call, whether or not it would hold it. */
export const isGuarded = (guards: readonly Guard[], call: Checked): boolean =>
  guards.length > 0 && listChecking(guards, call, findShellCall(call)).length > 0;

/** Why each guard holds a call, in the order of the guards. It is empty if none does. */
export function findHolds(guards: readonly Guard[], call: Checked): Hold[] {
  const shell = findShellCall(call);
  const examined = examine(call, shell);
  const likely = { ...call, cwd: call.likelyCwd ?? null };
  const guessed = once(() => examine(likely, findShellCall(likely)));
  return listChecking(guards, call, shell).flatMap((guard) => {
    const causes = listCauses(guard, examined);
    if (causes.length === 0 && call.likelyCwd)
      causes.push(...listCauses(guard, guessed()).map(({ reason }) => ({ reason, command: null })));
    return causes.map((cause) => ({ guard, ...cause, reading: examined.shellReading() }));
  });
}

export const listHolders = (holds: readonly Hold[]): Guard[] => [...new Set(holds.map(({ guard }) => guard))];

/** The guards that hold a call. */
export const matchGuards = (guards: readonly Guard[], call: Checked): Guard[] =>
  listHolders(findHolds(guards, call));

/** The command of a call that would open a shell or a database client, and leave it waiting for input. */
export function findInteractive(call: Omit<Checked, "agentId">): Command | null {
  const shell = findShellCall(call);
  return (shell && readCall(shell).commands.find(({ isInteractive }) => isInteractive)) ?? null;
}
