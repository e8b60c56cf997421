import { existsSync, statSync } from "node:fs";
import { basename, resolve } from "node:path";
import type { Board } from "../board/board.ts";
import { redact } from "../config/redact.ts";
import { findLack, listOwnVariables } from "../config/seat-needs.ts";
import type { Env } from "../config/settings.ts";
import type { Wake, Waker } from "../delivery/waker.ts";
import { appendNotices } from "../account/agenda.ts";
import type { Detail } from "../account/views/schemas.ts";
import { agentsOfKind, requireAgent } from "./agents.ts";
import { createNoticeCarrier } from "./carry-notices.ts";
import { inheritForCommand, listSecrets } from "./environment.ts";
import { citeOutput } from "./replies/output.ts";
import { explainHowToAct, recordAct } from "./replies/record-act.ts";
import { readReply, recordAnswer, unreadable } from "./replies/record-answer.ts";
import { limitRunMs, runCommand } from "./run-command.ts";

const CONCURRENCY = 8;

export function promptFor({ prompt, tool, bulletin }: Wake, notices: Detail[]): string {
  const keys = ["position", "response", "reservations", ...(bulletin.options.length > 0 ? ["choice"] : [])];
  return (
    `${appendNotices(prompt, notices)}\n\nIf you have no ${tool} tool, give your answer to ${bulletin.id} by printing one JSON object and nothing else, ` +
    `with the keys ${keys.map((key) => `"${key}"`).join(", ")}. Each is text, or null if it does not apply.\n`
  );
}

/** In another folder, `["node", "check.js"]` must still run our script, and never that folder's. */
const pinFiles = (argv: string[], folder: string): string[] =>
  argv.map((word, index) => {
    const isLookedUp = index === 0 && basename(word) === word;
    const path = resolve(folder, word);
    return !isLookedUp && existsSync(path) && statSync(path).isFile() ? path : word;
  });

export function commandWaker(board: Board, env: Env): Waker {
  const withNotices = createNoticeCarrier(board);

  async function run(
    agentId: string,
    input: string,
    added: Env,
    signal: AbortSignal,
    wake?: Pick<Wake, "cwd" | "timeLeftMs">,
  ) {
    const agent = requireAgent(board, agentId, "command");
    const secrets = listSecrets(board.settings(), env);
    const folder = agent.cwd ?? board.home;
    const output = await runCommand({
      argv: wake?.cwd ? pinFiles(agent.command, folder) : agent.command,
      input,
      cwd: wake?.cwd ?? folder,
      env: {
        ...inheritForCommand(board.settings(), env),
        ...listOwnVariables(agent),
        BULLETIN_HOME: board.home,
        BULLETIN_AGENT: agentId,
        ...added,
      },
      limitMs: limitRunMs(agent.timeoutMs, wake?.timeLeftMs ?? Infinity),
      signal,
      mask: (text) => redact(text, secrets),
    });
    return { ...output, secrets };
  }

  return {
    name: "command",
    concurrency: CONCURRENCY,
    usesFolder: true,
    agents: () => agentsOfKind(board, "command", (agent) => findLack(agent, env) === null),
    wake: (wake, signal) =>
      withNotices(wake.agentId, async (notices, arrived) => {
        const { agentId, bulletinId, round } = wake;
        const added = { BULLETIN_EVENT: round, BULLETIN_ID: bulletinId, BULLETIN_CAUSE: bulletinId };
        const output = await run(agentId, promptFor(wake, notices), added, signal, wake);
        const reading = readReply(wake, notices, output);
        if (output.failure === null || reading.answer) arrived();
        // If the agent has answered with its tools, nothing that is thrown here counts against it.
        if (reading.answer) await recordAnswer(board, wake, reading.answer, output, output.secrets);
        else if (output.failure !== null) throw unreadable(board, output.failure, output);
        else if (reading.attempted) throw unreadable(board, reading.fault, output);
        else if (output.text && wake.bulletin.waitingOn !== "nobody")
          throw unreadable(
            board,
            reading.fault + citeOutput(", only: ", redact(output.text, output.secrets)),
            output,
          );
        return {};
      }),
    tell: (notice, signal) =>
      withNotices(notice.agentId, async (notices, arrived) => {
        const { agentId, bulletinId, text, turn } = notice;
        if (turn) {
          const input = `${appendNotices(text, notices)}\n\n${explainHowToAct(notice.bulletin)}\n`;
          const added = { BULLETIN_EVENT: "outcome", BULLETIN_ID: bulletinId, BULLETIN_CAUSE: bulletinId };
          const output = await run(agentId, input, added, signal, turn);
          if (output.failure === null) arrived();
          const fault = await recordAct(board, notice, notices, output);
          if (fault !== null && output.text) throw unreadable(board, fault, output);
          return;
        }
        const added = { BULLETIN_EVENT: "outcome", BULLETIN_ID: bulletinId };
        const { failure } = await run(agentId, `${appendNotices(text, notices)}\n`, added, signal);
        if (failure !== null) throw new Error(failure);
        arrived();
      }),
  };
}
