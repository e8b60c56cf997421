import { paragraphs } from "../account/phrases.ts";
import { messageOf } from "../common/errors.ts";
import type { Seat } from "../config/outside-agents.ts";
import { listKnownSecrets } from "../config/known-secrets.ts";
import { redact } from "../config/redact.ts";
import { nameSeat, seatingOf } from "../config/seats.ts";
import type { Env, Settings } from "../config/settings.ts";
import {
  type AnswerSchema,
  type Consultation,
  type Failure,
  measureUsage,
  type Reply,
  wasCutShort,
} from "./consultation.ts";
import { inheritForAssistant } from "./environment.ts";
import { limitRunMs } from "./run-command.ts";

export interface Question {
  agentId: string;
  prompt: string;
  schema: AnswerSchema | null;
  /** The folder that was asked about. */
  cwd?: string | undefined;
  timeLeftMs: number;
  signal: AbortSignal;
}

interface Client<Some extends Seat> {
  ask(
    seat: Some,
    consultation: Consultation,
    from: { settings: Settings; env: Env; cwd?: string },
  ): Promise<Reply>;
}

/** A client is loaded only when a seat of its kind is asked, since the libraries behind it are large. */
const CLIENTS: { [Some in Seat as Some["kind"]]: Client<Some> } = {
  model: {
    ask: async (seat, consultation, { env }) =>
      (await import("./models/ask-model.ts")).askModel(seat, env, consultation),
  },
  assistant: {
    async ask(seat, consultation, { settings, env, cwd }) {
      const { askAssistant } = await import("./assistants/ask-assistant.ts");
      // An assistant with no folder does not get the mailroom, which holds keys and sealed answers.
      return askAssistant(seat, inheritForAssistant(settings, seat, env), cwd ?? seat.cwd, consultation);
    },
  },
};

const describeRole = (agentId: string, { about, instructions }: Seat): string =>
  paragraphs(
    `You are ${agentId}, one of several agents who judge a question independently.` +
      (about ? ` The others know you as: ${about}` : ""),
    instructions,
  );

const explainCut = (seat: Seat, inputTokens: number | null | undefined): Failure => ({
  reason:
    `${nameSeat(seat)} read only ${inputTokens} tokens, which cannot be all of the bulletin, so only a no would count. ` +
    "Give its server a larger context, or ask another model",
  retry: "never",
});

/** Puts one question to a seat. A failure is part of the reply, so that what it cost is never lost. */
export async function consult(settings: Settings, seat: Seat, env: Env, question: Question) {
  const { agentId, prompt, schema, cwd, timeLeftMs, signal } = question;
  const secrets = listKnownSecrets(settings, env, seat);
  const mask = (text: string): string => redact(text, secrets);
  const limitMs = limitRunMs(seat.timeoutMs ?? seatingOf(seat).limitMs, timeLeftMs);
  const consultation = { role: describeRole(agentId, seat), prompt, schema, limitMs, signal, mask };

  const client: Client<Seat> = CLIENTS[seat.kind];
  const reply = await client
    .ask(seat, consultation, { settings, env, cwd })
    .catch((error: unknown): Reply => ({
      text: "",
      failure: { reason: messageOf(error), retry: "soon" },
    }));
  const { model, usage } = await measureUsage(seat, reply);
  const failure = wasCutShort(prompt, reply) ? explainCut(seat, usage?.inputTokens) : reply.failure;
  return {
    text: reply.text,
    failure: failure && { ...failure, reason: mask(failure.reason) },
    secrets,
    report: { model: mask(model).replaceAll("\0", "").slice(0, 200).toWellFormed(), usage },
  };
}
