import type { Board } from "../board/board.ts";
import { redact } from "../config/redact.ts";
import type { Env } from "../config/settings.ts";
import { MINUTE_MS } from "../core/policy.ts";
import type { Wake, Waker } from "../delivery/waker.ts";
import { agentsOfKind, requireAgent } from "./agents.ts";
import { answersIn, recordAnswer } from "./printed-answer.ts";
import { excerptOf, runCommand } from "./run-command.ts";

const CONCURRENCY = 8;
const DEFAULT_LIMIT_MS = 10 * MINUTE_MS;
/** A wake in a round's last moment still gets time to start. */
const LEAST_LIMIT_MS = 1000;

function promptFor({ prompt, tool, bulletin }: Wake): string {
  const keys = ["position", "response", "reservations", ...(bulletin.options.length > 0 ? ["choice"] : [])];
  return (
    `${prompt}\n\nIf you have no ${tool} tool, give that answer by printing one JSON object and nothing else, ` +
    `with the keys ${keys.map((key) => `"${key}"`).join(", ")}. Each is text, or null if it does not apply.\n`
  );
}

export function commandWaker(board: Board, env: Env): Waker {
  const mask = (text: string): string => redact(text, board.settings().secrets);

  function run(agentId: string, input: string, added: Env, signal: AbortSignal, timeLeftMs = Infinity) {
    const agent = requireAgent(board, agentId, "command");
    // Ours say who this process is, and its token could be an operator's.
    const { BULLETIN_URL: _url, BULLETIN_TOKEN: _token, BULLETIN_CAUSE: _cause, ...inherited } = env;
    return runCommand({
      argv: agent.command,
      input,
      cwd: board.home,
      env: { ...inherited, BULLETIN_HOME: board.home, BULLETIN_AGENT: agentId, ...added },
      limitMs: Math.min(agent.timeoutMs ?? DEFAULT_LIMIT_MS, Math.max(timeLeftMs, LEAST_LIMIT_MS)),
      signal,
      mask,
    });
  }

  return {
    name: "command",
    concurrency: CONCURRENCY,
    agents: () => agentsOfKind(board, "command"),
    async wake(wake, signal) {
      const { agentId, bulletinId, round, timeLeftMs } = wake;
      const prompt = promptFor(wake);
      const added = { BULLETIN_EVENT: round, BULLETIN_ID: bulletinId, BULLETIN_CAUSE: bulletinId };
      const output = await run(agentId, prompt, added, signal, timeLeftMs);
      const [answer, another] = answersIn(output, prompt);
      // If the agent has answered with its tools, nothing that is thrown here counts against it.
      if (another) throw new Error("It printed more than one answer");
      if (answer) await recordAnswer(board, wake, answer);
      else if (output && wake.bulletin.waitingOn !== "nobody")
        throw new Error(`It printed no JSON answer, only: ${excerptOf(mask(output))}`);
      return {};
    },
    async tell({ agentId, bulletinId, text }, signal) {
      await run(agentId, `${text}\n`, { BULLETIN_EVENT: "outcome", BULLETIN_ID: bulletinId }, signal);
    },
  };
}
