import type { Heard, Talk, TalkAddress } from "../guards/evidence/sources.ts";
import {
  asRecord,
  asText,
  listRecords,
  type Origin,
  startHearing,
  type Step,
  textOf,
} from "../guards/evidence/talk/hearing.ts";
import type { HostRuntime, SessionEntry, SessionMessage, SessionRef } from "./host/host.ts";
import { requireSubagent } from "./wakes/runs.ts";

const HOST = "openclaw";
/** The most that the host gives a plugin. */
const MOST_MESSAGES = 1000;
/** Deeper than the host lets subagents nest. */
const MOST_PARENTS = 8;
/** The host puts other people's messages, or a client's history, before this line. */
const CURRENT_MESSAGE = "[Current message - respond to this]";
const CONTEXT_END = "<<<END_OPENCLAW_INTERNAL_CONTEXT>>>";
const CONTEXT_START = "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>";

/** Without the history, context and system events that the host may have put around it. */
function findOwnWords(content: unknown): string {
  const current = textOf(content).split(CURRENT_MESSAGE).at(-1) ?? "";
  const [before = "", ...blocks] = current.split(CONTEXT_START);
  const text = before + blocks.map((block) => block.split(CONTEXT_END)[1] ?? "").join("");
  return text.replace(/^System(?: \(untrusted\))?: .*$/gm, "");
}

/** Null for what sets no task, such as a heartbeat or one of our own outcomes. */
function findOrigin(message: SessionMessage, entry: SessionEntry | undefined): Origin | null {
  const { provenance, idempotencyKey, __openclaw: sender } = message;
  if (idempotencyKey?.startsWith("bulletin-")) return null;
  if (provenance?.kind === "internal_system") return provenance.sourceTool === "cron" ? "scheduled" : null;
  if (provenance?.kind === "inter_session" || entry?.spawnedBy) return "agent";
  // As the host's own reviewer does, count whoever is signed in to the gateway as its owner.
  if (sender?.senderIsOwner === true || sender?.senderIdentity?.type === "profile") return "user";
  return entry?.chatType === "group" || entry?.chatType === "channel" ? "stranger" : "unknown";
}

function listTrail({ role, content, toolCallId = "" }: SessionMessage): Step[] {
  if (role === "toolResult") return [{ kind: "output", id: toolCallId, text: textOf(content) }];
  if (role !== "assistant") return [];
  const calls = listRecords(content).flatMap(({ type, id, name, arguments: args }): Step[] => {
    // `tool_call` only wraps the tool that it names.
    const tool = (name === "tool_call" && asText(asRecord(args).id)) || asText(name);
    return type === "toolCall" ? [{ kind: "call", id: asText(id), tool, args }] : [];
  });
  return [{ kind: "claim", text: textOf(content) }, ...calls];
}

/** The session, after those that started it. */
function listLineage({ agent }: HostRuntime, session: SessionRef) {
  const lineage: { sessionKey: string; entry: SessionEntry | undefined }[] = [];
  let sessionKey: string | undefined = session.sessionKey;
  while (sessionKey && lineage.length <= MOST_PARENTS) {
    const agentId: string = /^agent:([^:]+):/.exec(sessionKey)?.[1] ?? session.agentId;
    const entry = agent.session.getSessionEntry({ agentId, sessionKey });
    // Reading needs the key that names the agent.
    lineage.unshift({ sessionKey: sessionKey === "global" ? `agent:${agentId}:main` : sessionKey, entry });
    sessionKey = entry?.spawnedBy;
  }
  return lineage;
}

async function readSession(runtime: HostRuntime, session: SessionRef): Promise<Heard> {
  const { hear, finish, lack } = startHearing();
  const lineage = listLineage(runtime, session);
  const own = lineage.at(-1);
  for (const each of new Set([lineage[0], own])) {
    if (!each) continue;
    const { sessionKey, entry } = each;
    // A wake's session holds another bulletin's question and answers, which may be sealed.
    if (/^agent:[^:]+:bulletin:/.test(sessionKey)) {
      lack("The agent was woken to answer a bulletin.");
      continue;
    }
    const { messages } = await requireSubagent(runtime).getSessionMessages({
      sessionKey,
      limit: MOST_MESSAGES,
    });
    if (messages.length >= MOST_MESSAGES)
      lack(`OpenClaw gives only the last ${MOST_MESSAGES} entries of a conversation.`);
    for (const message of messages) {
      const origin = message.role === "user" && findOrigin(message, entry);
      if (origin)
        hear({ kind: "said", origin, text: findOwnWords(message.content), id: String(message.timestamp) });
      else if (each === own) listTrail(message).forEach(hear);
    }
  }
  return finish();
}

export const addressSession = ({ agentId, sessionKey }: SessionRef): TalkAddress => ({
  host: HOST,
  id: sessionKey,
  path: null,
  more: { agentId },
});

/** An agent's session in this gateway. Undefined if the address is another host's. */
export function openConversation(runtime: HostRuntime, address: TalkAddress): Talk | undefined {
  const { host, id: sessionKey, more: { agentId } = {} } = address;
  if (host !== HOST || !sessionKey || !agentId) return undefined;
  return { address, read: () => readSession(runtime, { agentId, sessionKey }) };
}
