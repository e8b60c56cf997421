import { readArguments, schemaOf } from "../board/arguments/arguments.ts";
import type { Caller } from "../board/board.ts";
import { failureOf } from "../board/call.ts";
import { writeForModel } from "../board/read/model-text.ts";
import type { Result } from "../board/operation.ts";
import { operations, type TOOLS } from "../board/operations/index.ts";
import { answerToolOf } from "./wakes/focus.ts";
import type { HostTool, ToolContext } from "./host/host.ts";
import { parseWakeSession } from "./wakes/sessions.ts";

type ToolName = (typeof TOOLS)[number];
export type CallTool = (name: ToolName, args: unknown, caller: Caller) => Promise<Result>;

const NO_AGENT: Result = {
  status: "error",
  code: "no_agent",
  message: "OpenClaw did not say which agent is calling. Call the tool from an agent's session.",
};

export function createTool(operationName: ToolName, context: ToolContext, call: CallTool): HostTool {
  const { description, fields } = operations[operationName];
  const { agentId, sessionKey, activeModel } = context;
  const name = `bulletin_${operationName}`;
  const wake = parseWakeSession(sessionKey);
  const answersWake = wake !== null && name === answerToolOf(wake);
  // A focused wake seldom needs the others, and behind the host's tool search they cost it nothing.
  const inView = wake?.mode !== "focused" || answersWake || operationName === "list";

  return {
    name,
    label: `Bulletin ${operationName}`,
    description,
    parameters: schemaOf(fields),
    ...(inView && { catalogMode: "direct-only" }),

    // The host checks a model's arguments against the schema after this, and shows it what is thrown.
    prepareArguments(args) {
      try {
        return readArguments(fields, args);
      } catch (error) {
        throw new Error(JSON.stringify(failureOf(error)), { cause: error });
      }
    },

    async execute(_callId, args) {
      const result = agentId
        ? await call(operationName, args, {
            actor: { kind: "agent", id: agentId.toLowerCase() },
            conversation: sessionKey,
            causeId: wake?.bulletinId,
            model: activeModel?.modelRef,
          })
        : NO_AGENT;
      const answered = answersWake && "bulletinId" in result && result.bulletinId === wake.bulletinId;
      return {
        content: [{ type: "text", text: writeForModel(operationName, args, result) }],
        details: result,
        // The wake's work is done, so ending the turn here saves its second model call.
        ...(answered && result.status === "ok" && { terminate: true }),
      };
    },
  };
}
