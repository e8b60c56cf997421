// The part of OpenClaw's plugin API that we use, as release 2026.9.6 declares it. The host is an
// optional peer, so its own declarations are not there when this package is compiled.
import type { IncomingMessage, ServerResponse } from "node:http";
import type { CommandApi } from "../chat/register.ts";

export const PLUGIN_ID = "bulletin-tools";

export interface HostConfig {
  agents?: { entries?: Record<string, unknown>; list?: { id: string }[] };
  tools?: { exec?: { host?: string } };
  gateway?: {
    auth?: unknown;
    tls?: { enabled?: boolean };
    http?: { endpoints?: { chatCompletions?: { enabled?: boolean } } };
  };
  plugins?: {
    entries?: Record<
      string,
      { enabled?: boolean; hooks?: { allowConversationAccess?: boolean; allowPromptInjection?: boolean } }
    >;
  };
  session?: { scope?: string };
}

export type HostLogger = Record<"info" | "warn" | "error", (message: string) => void>;

export interface RunRequest {
  sessionKey: string;
  message: string;
  idempotencyKey: string;
  lane?: string;
  deliver?: boolean;
  disableTools?: boolean;
}

export interface RunState {
  status: "ok" | "error" | "timeout" | "pending";
  error?: string;
  endedAt?: number;
  pendingError?: boolean;
  terminalReply?: { text?: string };
}

export interface SessionMessage {
  role: string;
  content?: string | { type: string; text?: string }[];
  idempotencyKey?: string;
  stopReason?: string;
  timestamp?: number;
  toolCallId?: string;
  provenance?: { kind: "external_user" | "inter_session" | "internal_system"; sourceTool?: string };
  __openclaw?: { senderIsOwner?: boolean; senderIdentity?: { type: string } };
}

export interface Subagent {
  run(request: RunRequest): Promise<{ runId: string; sessionKey?: string }>;
  waitForRun(request: { runId: string; timeoutMs: number }): Promise<RunState>;
  getSessionMessages(request: { sessionKey: string; limit: number }): Promise<{ messages: SessionMessage[] }>;
  deleteSession(request: { sessionKey: string }): Promise<void>;
}

export interface SessionRef {
  agentId: string;
  sessionKey: string;
}

export interface SessionEntry {
  spawnedBy?: string;
  chatType?: string;
  /** The runtime of its last finished turn. */
  agentHarnessId?: string;
  execHost?: string;
  spawnedCwd?: string;
  spawnedWorkspaceDir?: string;
  delivery?: { kind: "none" | "internal" | "external" };
  modelProvider?: string;
  model?: string;
  inputTokens?: number;
  outputTokens?: number;
  cacheRead?: number;
  cacheWrite?: number;
  estimatedCostUsd?: number;
  updatedAt: number;
}

export interface AgentEvent extends Partial<SessionRef> {
  runId: string;
  stream: string;
  data: { phase?: unknown };
}

interface Address {
  cfg: HostConfig;
  to: string;
  accountId: string | undefined;
}

export interface OutboundAdapter {
  textChunkLimit?: number;
  resolveTarget?(
    address: Address & { mode: "explicit" },
  ): { ok: true; to: string } | { ok: false; error: Error };
  sendText?(message: Address & { text: string; signal: AbortSignal }): Promise<unknown>;
}

export interface ChannelRuntime {
  config: { current(): HostConfig };
  channel: { outbound: { loadAdapter(id: string): Promise<OutboundAdapter | undefined> } };
}

export interface HostRuntime extends ChannelRuntime {
  version: string;
  state: { resolveStateDir(): string };
  config: { current(): HostConfig };
  subagent?: Subagent;
  sandbox?: {
    resolveWorkspaceAuthority(session: SessionRef & { config: HostConfig }): { sandboxed: boolean };
  };
  events: { onAgentEvent(listener: (event: AgentEvent) => void): () => void };
  agent: {
    resolveAgentWorkspaceDir(config: HostConfig, agentId: string): string;
    session: {
      getSessionEntry(session: SessionRef): SessionEntry | undefined;
      listSessionEntries(scope: {
        agentId: string;
        readOnly: true;
      }): { sessionKey: string; entry: SessionEntry & { pluginOwnerId?: string } }[];
    };
  };
  system: {
    enqueueSystemEvent(text: string, options: SessionRef & { contextKey: string }): boolean;
    requestHeartbeat(
      request: SessionRef & {
        source: "background-task";
        intent: "immediate";
        reason: string;
        heartbeat: { target: "last" };
      },
    ): void;
  };
}

export interface ToolContext extends Partial<SessionRef> {
  activeModel?: { modelRef?: string };
}

export interface HostTool {
  name: string;
  label: string;
  description: string;
  parameters: object;
  catalogMode?: "direct-only";
  prepareArguments(args: unknown): unknown;
  execute(
    callId: string,
    args: unknown,
  ): Promise<{ content: { type: "text"; text: string }[]; details: object; terminate?: boolean }>;
}

export interface TurnContext extends Partial<SessionRef> {
  runId?: string;
  workspaceDir?: string;
}

export interface PromptChanges {
  systemPrompt?: string;
  prependContext?: string;
  toolsAllow?: string[];
}

export interface ToolCallEvent {
  toolName: string;
  toolKind?: string;
  params: Record<string, unknown>;
}

export interface ToolCallContext extends TurnContext {
  abortSignal?: AbortSignal;
}

export type ToolCallRuling = { block: true; blockReason: string } | { params: Record<string, unknown> };

export interface Hooks {
  before_prompt_build(event: unknown, context: TurnContext): Promise<PromptChanges | undefined>;
  before_tool_call(
    event: ToolCallEvent,
    context: ToolCallContext,
  ): ToolCallRuling | Promise<ToolCallRuling> | undefined;
}

export interface HttpRoute {
  path: string;
  auth: "gateway" | "plugin";
  match?: "exact" | "prefix";
  handler(request: IncomingMessage, response: ServerResponse): Promise<boolean>;
}

export interface GatewayCall {
  params: unknown;
  respond(ok: boolean, payload?: object, error?: { code: string; message: string }): void;
}

export interface PluginApi extends CommandApi {
  logger: HostLogger;
  runtime: HostRuntime;
  session: {
    workflow: {
      enqueueNextTurnInjection(
        injection: SessionRef & { text: string; idempotencyKey: string; ttlMs?: number },
      ): Promise<{ enqueued: boolean; id: string }>;
    };
  };
  registerTool(create: (context: ToolContext) => HostTool | null, options: { name: string }): void;
  registerService(service: { id: string; start(): Promise<void>; stop(): Promise<void> }): void;
  registerHttpRoute(route: HttpRoute): void;
  registerGatewayMethod(
    name: string,
    handler: (call: GatewayCall) => Promise<void>,
    options: { scope: string },
  ): void;
  on<Name extends keyof Hooks>(
    name: Name,
    handler: Hooks[Name],
    options?: { priority: number; timeoutMs: number },
  ): void;
}
