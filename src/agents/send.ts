import { appendNotices } from "../account/agenda.ts";
import type { Detail } from "../account/views/schemas.ts";
import type { Board } from "../board/board.ts";
import type { Means, Message, Output, Sender } from "../config/agent-kinds/kind.ts";
import type { OutsideAgent } from "../config/outside-agents.ts";
import { listKnownSecrets } from "../config/known-secrets.ts";
import { redact } from "../config/redact.ts";
import type { Env } from "../config/settings.ts";
import { type Tell, type Wake, WakeFailure, type WakeReport } from "../delivery/waker.ts";
import type { Visit } from "./carry-notices.ts";
import { inheritForCommand } from "./environment.ts";
import { citeOutput } from "./replies/output.ts";
import {
  explainHowToAct,
  keepOutput,
  readReply,
  recordAct,
  recordAnswer,
  explainUnreadable,
} from "./replies/record.ts";
import { limitRunMs, runCommand } from "./run-command.ts";
import { postWebhook, type WebhookEvent } from "./webhook.ts";

/** A reply made only of these words says nothing that an operator would want to read. */
const ACKNOWLEDGING = /\b(?:ok|true|status|success|accepted|received|queued|20[0-4])\b|[\s{}":,.!]/gi;

/** A reply that is no answer may still be an objection in the receiver's own words. */
const keepReply = async (board: Board, output: Output): Promise<string | undefined> =>
  output.text.replace(ACKNOWLEDGING, "") === "" ? undefined : keepOutput(board, output);

export function promptFor({ prompt, tool, bulletin }: Wake, notices: Detail[]): string {
  const keys = ["position", "response", "reservations", ...(bulletin.options.length > 0 ? ["choice"] : [])];
  return (
    `${appendNotices(prompt, notices)}\n\nIf you have no ${tool} tool, give your answer to ${bulletin.id} by printing one JSON object and nothing else, ` +
    `with the keys ${keys.map((key) => `"${key}"`).join(", ")}. Each is text, or null if it does not apply.\n`
  );
}

function meansFor(
  board: Board,
  env: Env,
  message: Message,
  event: WebhookEvent,
  webhookLimitMs?: number,
): Means {
  const { text: input, timeLeftMs, signal } = message;
  return {
    home: board.home,
    post: (url, secret) => postWebhook(url, secret, event, signal, webhookLimitMs),
    async run({ argv, cwd, env: added, timeoutMs }) {
      const secrets = listKnownSecrets(board.settings(), env);
      const output = await runCommand({
        argv,
        input,
        cwd,
        env: { ...inheritForCommand(board.settings(), env), ...added },
        limitMs: limitRunMs(timeoutMs, timeLeftMs ?? Infinity),
        signal,
        mask: (text) => redact(text, secrets),
      });
      return { ...output, secrets, keys: secrets };
    },
  };
}

/** Sends wakes and outcomes in the way that a kind declares, and records what comes back. */
export function createSender(board: Board, env: Env, sender: Sender<OutsideAgent>, webhookLimitMs?: number) {
  const { answersLater = false } = sender;
  const send = (agent: OutsideAgent, message: Message, event: WebhookEvent): Promise<Output> =>
    sender.send(agent, message, meansFor(board, env, message, event, webhookLimitMs));

  return {
    async wake(wake: Wake, { agent, notices, arrived, signal }: Visit): Promise<WakeReport> {
      const { key, agentId, bulletinId, round, revision, tool, bulletin, cwd, timeLeftMs } = wake;
      const prompt = appendNotices(wake.prompt, notices);
      const data = { agentId, bulletinId, round, revision, tool, prompt, bulletin, notices };
      const output = await send(
        agent,
        { agentId, bulletinId, event: round, text: promptFor(wake, notices), cwd, timeLeftMs, signal },
        { key, type: "bulletin.wake", data },
      );
      const reading = readReply(wake, notices, output);
      if (output.failure === null || reading.answer) arrived();
      // Many receivers acknowledge with JSON of their own, so only a position makes theirs an answer.
      if (reading.answer && (reading.answer.position || !answersLater)) {
        await recordAnswer(board, wake, reading.answer, output, signal);
        return {};
      }
      // If the agent has answered with its tools, nothing that is thrown here counts against it.
      if (output.failure !== null) throw await explainUnreadable(board, output.failure, output);
      if (!reading.answer && reading.attempted) throw await explainUnreadable(board, reading.fault, output);
      if (answersLater) return { answersLater, output: await keepReply(board, output) };
      if (reading.answer || !output.text || bulletin.waitingOn === "nobody") return {};
      const cited = citeOutput(", only: ", redact(output.text, output.secrets ?? []));
      throw await explainUnreadable(board, reading.fault + cited, output);
    },

    async tell(tell: Tell, { agent, notices, arrived, signal }: Visit): Promise<WakeReport> {
      const { key, createdAtMs, agentId, bulletinId, reason, bulletin, move } = tell;
      const text = appendNotices(tell.text, notices) + (move ? `\n\n${explainHowToAct(bulletin)}` : "");
      const data = { agentId, bulletinId, reason, text, bulletin, notices };
      const output = await send(
        agent,
        {
          agentId,
          bulletinId,
          event: "outcome",
          text: `${text}\n`,
          timeLeftMs: move?.timeLeftMs ?? null,
          signal,
        },
        { key, createdAtMs, type: "bulletin.outcome", data },
      );
      if (output.failure === null) arrived();
      else if (!move) throw new WakeFailure(output.failure, { ...output.advice });
      const fault = move ? await recordAct(board, tell, notices, output) : null;
      if (fault === null) return {};
      // A reply with no act acknowledges the wake, and the poster acts later through the API.
      if (answersLater) return { output: await keepReply(board, output) };
      if (output.text) throw await explainUnreadable(board, fault, output);
      return {};
    },
  };
}
