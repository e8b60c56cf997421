// Refuses a hook's list of tools at the point, and in the words, that @openclaw/codex does. Its own
// shell is offered unless the host says that the turn is restricted.
import { resolveAgentHarnessBeforePromptBuildResult } from "openclaw/plugin-sdk/agent-harness-runtime";
import { appendSessionTranscriptMessageByIdentity } from "openclaw/plugin-sdk/session-transcript-runtime";

const REFUSAL =
  "Codex app-server cannot enforce before_prompt_build toolsAllow; use the embedded or Copilot runtime for turn-scoped tool policy.";

async function askModel({ model, modelId, pluginHarnessToolPolicyRestricted }, built) {
  const messages = [
    { role: "system", content: built.developerInstructions },
    { role: "user", content: built.prompt },
  ];
  const tools = pluginHarnessToolPolicyRestricted ? [] : [{ function: { name: "shell" } }];
  const body = JSON.stringify({ model: modelId, messages, tools });
  const stream = await (await fetch(`${model.baseUrl}/chat/completions`, { method: "POST", body })).text();
  return JSON.parse(/^data: (.*)/.exec(stream)[1]).choices[0].delta.content;
}

async function runAttempt(params) {
  const { runId, agentId, sessionKey, sessionId, workspaceDir } = params;
  const built = await resolveAgentHarnessBeforePromptBuildResult({
    prompt: params.prompt,
    developerInstructions: {
      build({ toolsAllow }) {
        if (toolsAllow && !toolsAllow.includes("*")) throw new Error(REFUSAL);
        return "The usual instructions.";
      },
    },
    messages: [],
    ctx: { runId, agentId, sessionKey, sessionId, workspaceDir },
  });
  const text = await askModel(params, built);
  const reply = {
    role: "assistant",
    content: [{ type: "text", text }],
    provider: params.provider,
    model: params.modelId,
    stopReason: "stop",
    timestamp: Date.now(),
  };
  await appendSessionTranscriptMessageByIdentity({
    agentId,
    sessionId,
    sessionKey,
    config: params.config,
    ...params.sessionTarget,
    message: reply,
  });
  return {
    terminal: { kind: "ok" },
    sessionIdUsed: sessionId,
    messagesSnapshot: [reply],
    assistantTexts: [text],
    lastAssistant: reply,
    currentAttemptAssistant: reply,
    toolMetas: [],
    didSendViaMessagingTool: false,
    messagingToolSentTexts: [],
    messagingToolSentMediaUrls: [],
    messagingToolSentTargets: [],
    replayMetadata: { hadPotentialSideEffects: false, replaySafe: true },
    itemLifecycle: { startedCount: 0, completedCount: 0, activeCount: 0 },
  };
}

export default {
  id: "strict-runtime",
  register: (api) =>
    api.registerAgentHarness({
      id: "strict",
      label: "Strict",
      conversationToolPolicySupport: "exact",
      supports: ({ requestedRuntime }) => ({ supported: requestedRuntime === "strict" }),
      runAttempt,
    }),
};
