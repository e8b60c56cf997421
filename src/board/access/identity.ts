import type { Caller } from "../board.ts";
import { AGENT_ID_RULE, foldName, isAgentId } from "../../config/groups.ts";
import type { Env } from "../../config/settings.ts";
import { BulletinError } from "../../common/errors.ts";

/** Claude Code, Codex, Gemini CLI and opencode each set one of these for the commands that they run. */
const ASSISTANT_MARKS = [
  "CLAUDECODE",
  "CODEX_THREAD_ID",
  "CODEX_CI",
  "CODEX_SANDBOX",
  "GEMINI_CLI",
  "OPENCODE",
];

/** The checks here keep an agent from becoming an operator by accident. They do not stop one that tries to. */
export function callerFrom(as: string | undefined, env: Env): Caller {
  const named = env.BULLETIN_AGENT?.trim() || as;
  const causeId = env.BULLETIN_CAUSE || undefined;
  const inAgentShell = env.OPENCLAW_SHELL === "exec";
  if (named !== undefined) {
    // A command that a gate wakes from such a shell was named by the board.
    const doubt = inAgentShell && !env.BULLETIN_ID && { selfNamed: true };
    if (isAgentId(foldName(named)))
      return { actor: { kind: "agent", id: foldName(named) }, causeId, ...doubt };
    throw new BulletinError(
      "invalid_argument",
      `${JSON.stringify(named)} is not an agent id. Give --as or BULLETIN_AGENT ${AGENT_ID_RULE}.`,
    );
  }
  if (inAgentShell) return { actor: { kind: "agent", id: "shell" }, postAndReadOnly: true };
  const overheard = ASSISTANT_MARKS.some((name) => env[name]) && { isOverheard: true };
  return { actor: { kind: "operator", id: env.USER || env.USERNAME || "cli" }, ...overheard };
}
