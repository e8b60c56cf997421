import type { Guard } from "../config/settings.ts";

/** A tool call, as the host reports it before running it. */
export interface ToolCall {
  agentId: string;
  tool: string;
  args: unknown;
  /** The folder in which the call would run, or null if the host does not say. */
  cwd: string | null;
  /** The host's name for the agent's conversation, to which the outcome goes back. */
  conversation?: string | undefined;
  /** The bulletin that the agent was woken for. The held call is a follow-up to it, which bounds nesting. */
  causeId?: string | undefined;
}

/** Upper case, since the lower case of a Greek sigma depends on its place. A shell joins lines at a backslash. */
const fold = (text: string): string =>
  text
    .replace(/\\\r?\n/g, " ")
    .replace(/\s{2,}|[^\S ]/g, " ")
    .toUpperCase();

/** Taking each piece at its first place is never wrong, so the text is read once, with no backtracking. */
function holdsInOrder(text: string, pieces: readonly string[]): boolean {
  let from = 0;
  for (const piece of pieces) {
    const at = text.indexOf(piece, from);
    if (at < 0) return false;
    // In `push * --force`, one space may serve on both sides of the star.
    from = at + piece.length - (piece.endsWith(" ") ? 1 : 0);
  }
  return true;
}

/** With any prefix that an MCP client adds. */
const OWN_TOOL = /(^|[_.])bulletin_(post|respond|critique|list|update|wait)$/;

function namesTool(pattern: string, tool: string): boolean {
  // Gemini CLI has its own name for the tool that the other assistants call Bash.
  if (pattern === "bash" && tool === "run_shell_command") return true;
  // A star leaves our own tools out, or nobody could answer or contest a held call.
  if (!pattern.includes("*") || OWN_TOOL.test(tool)) return pattern === tool;
  // A NUL marks both ends, so that a name must match whole.
  return holdsInOrder(`\0${tool}\0`, `\0${pattern}\0`.split("*"));
}

/** Every text at any depth. The words of a list count as one text, since some hosts give a command so. */
function listTexts(args: unknown): string[] {
  const texts: string[] = [];
  // A set visits what is added during the loop, and each object once.
  const values = new Set([args]);
  for (const value of values) {
    if (typeof value === "string") texts.push(fold(value));
    else if (Array.isArray(value)) {
      values.add(value.filter((item) => typeof item !== "object").join(" "));
      for (const item of value) if (typeof item === "object") values.add(item);
    } else if (typeof value === "object" && value !== null) {
      for (const item of Object.values(value)) values.add(item);
    }
  }
  return texts;
}

/** The guards that hold a call. A call whose agent is not known is checked against every guard. */
export function matchGuards(
  guards: readonly Guard[],
  call: { agentId: string | null; tool: string; args: unknown },
): Guard[] {
  const tool = call.tool.trim().toLowerCase();
  const agentId = call.agentId?.trim().toLowerCase();
  let texts: string[] | undefined;
  return guards.filter((guard) => {
    if (!guard.tools.some((pattern) => namesTool(pattern, tool))) return false;
    if (agentId && guard.agents && !guard.agents.includes(agentId)) return false;
    if (guard.match.length === 0) return true;
    return guard.match.some((pattern) => {
      const pieces = fold(pattern).split("*");
      return (texts ??= listTexts(call.args)).some((text) => holdsInOrder(text, pieces));
    });
  });
}
