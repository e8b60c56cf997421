import type { Board } from "../board/board.ts";
import { redact } from "../config/redact.ts";
import type { Env } from "../config/settings.ts";
import { MINUTE_MS } from "../core/policy.ts";
import type { Wake, Waker } from "../delivery/waker.ts";
import { appendNotices } from "../text/agenda.ts";
import type { Detail } from "../views/schemas.ts";
import { agentsOfKind, requireAgent } from "./agents.ts";
import { createNoticeCarrier } from "./carry-notices.ts";
import { citeOutput } from "./output.ts";
import { readReply, recordAnswer, unreadable } from "./record-answer.ts";
import { runCommand } from "./run-command.ts";

const CONCURRENCY = 8;
const DEFAULT_LIMIT_MS = 10 * MINUTE_MS;
/** A wake in a round's last moment still gets time to start. */
const LEAST_LIMIT_MS = 1000;

function promptFor({ prompt, tool, bulletin }: Wake, notices: Detail[]): string {
  const keys = ["position", "response", "reservations", ...(bulletin.options.length > 0 ? ["choice"] : [])];
  return (
    `${appendNotices(prompt, notices)}\n\nIf you have no ${tool} tool, give your answer to ${bulletin.id} by printing one JSON object and nothing else, ` +
    `with the keys ${keys.map((key) => `"${key}"`).join(", ")}. Each is text, or null if it does not apply.\n`
  );
}

export function commandWaker(board: Board, env: Env): Waker {
  const mask = (text: string): string => redact(text, board.settings().secrets);
  const withNotices = createNoticeCarrier(board);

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
    wake: (wake, signal) =>
      withNotices(wake.agentId, async (notices, arrived) => {
        const { agentId, bulletinId, round, timeLeftMs } = wake;
        const added = { BULLETIN_EVENT: round, BULLETIN_ID: bulletinId, BULLETIN_CAUSE: bulletinId };
        const output = await run(agentId, promptFor(wake, notices), added, signal, timeLeftMs);
        const reading = readReply(wake, notices, output);
        if (output.failure === null || reading.answer) arrived();
        // If the agent has answered with its tools, nothing that is thrown here counts against it.
        if (reading.answer) await recordAnswer(board, wake, reading.answer, output);
        else if (output.failure !== null) throw unreadable(board, output.failure, output);
        else if (reading.attempted) throw unreadable(board, reading.fault, output);
        else if (output.text && wake.bulletin.waitingOn !== "nobody")
          throw unreadable(board, reading.fault + citeOutput(", only: ", mask(output.text)), output);
        return {};
      }),
    tell: ({ agentId, bulletinId, text }, signal) =>
      withNotices(agentId, async (notices, arrived) => {
        const added = { BULLETIN_EVENT: "outcome", BULLETIN_ID: bulletinId };
        const { failure } = await run(agentId, `${appendNotices(text, notices)}\n`, added, signal);
        if (failure !== null) throw new Error(failure);
        arrived();
      }),
  };
}
