import { asRecord, asText, listRecords, type Origin, type Step, textOf } from "./hearing.ts";

// No assistant documents its transcript. These follow runs of Claude Code 2.1.358, Codex 0.177.3 and Gemini CLI 0.72.0.

type Row = Record<string, unknown>;

/** A reader of one transcript, which has a JSON object on each line. */
export interface Format {
  /** What a line may hold, judged by its start. Quotes inside a text are escaped, so no text can pass for a key. */
  sort(start: string): "words" | "trail" | null;
  read(row: Row): Step[];
}

const said = (origin: Origin, text: string, id: unknown): Step => ({
  kind: "said",
  origin,
  text,
  id: String(id),
});
const call = (id: unknown, tool: unknown, args: unknown): Step => ({
  kind: "call",
  id: asText(id),
  tool: asText(tool),
  args,
});
const output = (id: unknown, text: string): Step => ({ kind: "output", id: asText(id), text });

/** What Claude Code itself writes with the role `user`: a command's echo and output, and an interruption. */
const CLAUDE_NOTE = /^\s*(?:<[a-z-]+>|\[Request interrupted)/;
const CLAUDE_CONTEXT = /^\s*<(?:system-reminder|ide_[a-z_]+)>/;

export function readClaude(): Format {
  let hasTyped = false;

  function findOrigin(row: Row, text: string): Origin | null {
    const { kind } = asRecord(row.origin);
    if (row.turnOrigin === "scheduled" || row.scheduledTaskId) return "scheduled";
    if (row.isMeta || row.isCompactSummary || kind === "task-notification") return null;
    if (row.isSidechain) return "agent";
    if (kind !== undefined && kind !== "human") return "unknown";
    // An agent can add to its user's conversation with `claude -p --continue`.
    if (row.promptSource === "sdk" && kind === undefined) return hasTyped ? "unknown" : "user";
    if (kind === undefined && row.promptSource !== "typed") return CLAUDE_NOTE.test(text) ? null : "unknown";
    hasTyped = true;
    return "user";
  }

  function readWords(row: Row, content: unknown, id: unknown): Step[] {
    const blocks = listRecords(content).filter(({ text }) => !CLAUDE_CONTEXT.test(asText(text)));
    const text = asText(content) || textOf(blocks);
    const origin = findOrigin(row, text);
    if (!origin) return [];
    // After a rewind, the new message has the same parent as the one that it replaces.
    return [
      ...(origin === "user" ? [{ kind: "undone", id: String(id) } as const] : []),
      said(origin, text, id),
    ];
  }

  return {
    sort(start) {
      if (!start.startsWith('{"parentUuid"')) return null;
      if (/"role":"assistant"|"tool_use_id":|"type":"tool_result"/.test(start)) return "trail";
      return /"type":"(?:user|queued_command)"/.test(start) ? "words" : null;
    },
    read(row) {
      const { content } = asRecord(row.message);
      const blocks = listRecords(content);
      if (row.type === "assistant")
        return blocks.flatMap(({ type, id, name, input, text }): Step[] =>
          type === "tool_use" ? [call(id, name, input)] : [{ kind: "claim", text: asText(text) }],
        );
      // What the user types while the agent works.
      const queued = asRecord(row.attachment);
      if (queued.type === "queued_command")
        return queued.commandMode === "prompt"
          ? readWords({ ...row, ...queued }, queued.prompt, row.uuid)
          : [];
      if (row.type !== "user") return [];
      const results = blocks.filter(({ type }) => type === "tool_result");
      if (results.length > 0) return results.map((each) => output(each.tool_use_id, textOf(each.content)));
      return readWords(row, content, row.parentUuid);
    },
  };
}

function parseArguments(text: unknown): unknown {
  try {
    return JSON.parse(asText(text));
  } catch {
    return text;
  }
}

/** Codex gives the role `user` to much that it adds itself. Only what was submitted is also an event. */
export function readCodex(): Format {
  let origin: Origin | undefined;
  return {
    sort(start) {
      if (/"type":"(?:session_meta|UserMessage|user_message|thread_rolled_back)"/.test(start)) return "words";
      const isItem = start.includes('"type":"response_item"');
      return isItem && /"type":"\w+_call(?:_output)?"|"role":"assistant"/.test(start) ? "trail" : null;
    },
    read(row) {
      const payload = asRecord(row.payload);
      const { type, call_id: id, source } = payload;
      if (row.type === "session_meta") {
        const isAgents = source === "mcp" || "subagent" in asRecord(source);
        origin ??= isAgents ? "agent" : (payload.thread_source ?? "user") === "user" ? "user" : "unknown";
        return [];
      }
      if (row.type === "event_msg") {
        if (type === "thread_rolled_back") return [{ kind: "undone", count: Number(payload.num_turns) }];
        const item = asRecord(payload.item);
        const text =
          item.type === "UserMessage"
            ? textOf(item.content)
            : type === "user_message"
              ? asText(payload.message)
              : "";
        return [said(origin ?? "unknown", text, item.id ?? row.timestamp)];
      }
      if (type === "function_call") return [call(id, payload.name, parseArguments(payload.arguments))];
      if (type === "custom_tool_call") return [call(id, payload.name, payload.input)];
      if (asText(type).endsWith("_call_output")) return [output(id, textOf(payload.output))];
      return payload.role === "assistant" ? [{ kind: "claim", text: textOf(payload.content) }] : [];
    },
  };
}

/** Gemini CLI records what it adds itself just as it records the user, so only the wording tells them apart. */
const GEMINI_NOTE =
  /^\s*(?:<(?:session|hook)_context>|\[?System: |Please continue\.$|I ran the following shell command:|Here is (?:a summary of changes in )?the user's editor context)|<state_snapshot>/;
/** It follows a summary, after which the messages that were kept are written again. */
const GEMINI_SUMMARY_REPLY = '[{"text":"Got it. Thanks for the additional context!"}]';

export function readGemini(): Format {
  let isRepeating = false;
  let last: { id: string; text: string } | undefined;
  let lastRowId: string | undefined;
  const seen = new Set<unknown>();

  function readWords(row: Row): Step[] {
    const id = asText(row.id);
    lastRowId = id;
    const parts = listRecords(row.content);
    if (parts.some((part) => "functionResponse" in part)) return [];
    // Later parts are the files that the user named, and what hooks added.
    const text = textOf(row.displayContent) || asText(row.content) || asText(parts[0]?.text);
    // When a hook makes the agent go on, the hook's text is displayed as the user's last message.
    const isEcho = row.displayContent !== undefined && text === last?.text && asText(parts[0]?.text) !== text;
    if (isEcho || id === last?.id || GEMINI_NOTE.test(text)) return [];
    last = { id, text };
    return [said("user", text, id)];
  }

  return {
    sort(start) {
      if (start.startsWith('{"$')) {
        isRepeating = false;
        return start.startsWith('{"$rewindTo"') ? "words" : null;
      }
      if (isRepeating) return null;
      if (start.includes('"type":"gemini"')) return start.includes(GEMINI_SUMMARY_REPLY) ? "words" : "trail";
      return start.includes('"type":"user"') && !start.includes('"functionResponse":') ? "words" : null;
    },
    read(row) {
      if (row.$rewindTo) return [{ kind: "undone", id: asText(row.$rewindTo) }];
      if (row.type === "user") return readWords(row);
      if (JSON.stringify(row.content) === GEMINI_SUMMARY_REPLY) {
        isRepeating = true;
        return [{ kind: "undone", id: lastRowId ?? "" }];
      }
      const calls = listRecords(row.toolCalls).flatMap(({ id, name, args, result }) => {
        const response = asRecord(asRecord(listRecords(result)[0]?.functionResponse).response);
        // The row is written again whenever one of its calls moves on.
        const steps = seen.has(id) ? [] : [call(id, name, args)];
        seen.add(id);
        return result ? [...steps, output(id, asText(response.output ?? response.error))] : steps;
      });
      return [{ kind: "claim", text: asText(row.content) }, ...calls];
    },
  };
}
