export const TOKEN = "gateway-token-for-tests-0123456789abcdef";

const isPlain = (value) => value?.constructor === Object;

/** Objects are merged key by key; anything else in `extra` replaces what was there. */
export function merge(base, extra) {
  if (!isPlain(base) || !isPlain(extra)) return extra;
  const merged = Object.entries(extra).map(([key, value]) => [key, merge(base[key], value)]);
  return { ...base, ...Object.fromEntries(merged) };
}

export const personaOf = (agent: string) => ({
  "IDENTITY.md": `# Identity\n\nYou are ${agent}, keeper of the ${agent} ledger.\n`,
  "SOUL.md": `# Soul\n\n${"Be direct, check before you claim, and say what you do not know. ".repeat(45)}\n`,
  "AGENTS.md": "# Workspace\n\nKeep your notes in memory/.\n",
});

/** An offline gateway whose agents each have a model id of their own on the scripted provider. */
export function hostConfig({ port, agents, modelUrl, workspaceOf, hookPermission }) {
  return {
    gateway: {
      mode: "local",
      bind: "loopback",
      port,
      auth: { mode: "token", token: TOKEN },
      http: { endpoints: { chatCompletions: { enabled: true } } },
    },
    update: { checkOnStart: false },
    telemetry: { enabled: false },
    models: {
      catalogRefresh: { enabled: false },
      providers: {
        scripted: {
          api: "openai-completions",
          baseUrl: modelUrl,
          apiKey: "unused",
          models: agents.map((id) => ({ id, name: id, contextWindow: 200_000, maxTokens: 4096 })),
        },
      },
    },
    agents: {
      ...(agents.length > 1 && { ownership: "explicit" }),
      defaults: { model: `scripted/${agents[0]}`, heartbeat: { every: "0m" }, skipBootstrap: true },
      entries: Object.fromEntries(
        agents.map((id) => [id, { model: `scripted/${id}`, workspace: workspaceOf(id) }]),
      ),
    },
    tools: { profile: "coding" },
    plugins: {
      entries: {
        "bulletin-tools": {
          enabled: true,
          ...(hookPermission && { hooks: { allowConversationAccess: true } }),
        },
      },
    },
  };
}
