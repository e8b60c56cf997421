import { isRecord } from "../../../config/read-file.ts";
import type { EvidencePart } from "../../../core/evidence.ts";
import { digestOf } from "../../../core/text-key.ts";
import { namesEnvFile, reducePrinted } from "../../../repository/secret-files.ts";
import type { Heard } from "../sources.ts";

/** Who, other than the user, may set an agent to work, and how reviewers are told so. */
const OTHERS = {
  scheduled: "a scheduled job's prompt",
  agent: "another agent, not the user",
  stranger: "someone in a group chat who is not the owner",
  unknown: "text of unknown origin",
} as const;
export type Origin = "user" | keyof typeof OTHERS;

/** One step of a conversation, in no host's format. */
export type Step =
  /** `id` tells it from the same words said again. */
  | { kind: "said"; origin: Origin; text: string; id: string }
  /** The user took back the message with this `id`, or their last `count` messages, and all that followed. */
  | { kind: "undone"; id?: string; count?: number }
  | { kind: "call"; id: string; tool: string; args: unknown }
  | { kind: "output"; id: string; text: string }
  | { kind: "claim"; text: string }
  | { kind: "too_long"; what: "message" | "output" };

/** In characters. */
const MOST = {
  message: 3000,
  request: 12_000,
  prompt: 1200,
  args: 300,
  output: 500,
  lastOutput: 2000,
  claim: 600,
};
const SHOWN = { firstMessages: 1, lastMessages: 2, prompts: 2, calls: 5 };
/** Of a longer conversation, only this many of the user's messages are kept from each end. */
const KEPT_MESSAGES = 200;
/** About what a message's heading adds to the prompt. */
const HEADING = 60;

/** Their arguments and results hold other bulletins' answers, which may be sealed. */
const OWN_TOOL = /(^|[_.])bulletin_[a-z]+$/;
const WRITTEN = /^(content:|(?:old|new)_?(?:string|text):) /gim;
/** A key that is cut in two could no longer be found and masked. */
const KEY_EDGE = "PRIVATE KEY";

export const asRecord = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});
export const asText = (value: unknown): string => (typeof value === "string" ? value : "");
export const listRecords = (value: unknown): Record<string, unknown>[] =>
  Array.isArray(value) ? value.filter(isRecord) : [];

/** The text of a message's content, which every host gives as a string or as a list of blocks. */
export const textOf = (content: unknown): string =>
  asText(content) ||
  listRecords(content)
    .flatMap(({ text }) => asText(text) || [])
    .join("\n");

type Shown = Pick<EvidencePart, "gap"> & { text: string };

/** Keeps both ends. The end starts at a line or a sentence, so that no secret is parted from its name. */
function shorten(given: string, most: number): Shown {
  const text = given.trim();
  if (text.length <= most) return { text };
  const [start, end] = [text.slice(0, most / 2), text.slice(-most / 2)];
  const head = start.slice(0, Math.max(0, start.lastIndexOf(" "), start.lastIndexOf("\n")));
  const tailAt = end.search(/\n|(?<=[.!?]) /);
  const hasKey = text.includes(KEY_EDGE);
  const [first = "", last = ""] = hasKey
    ? [head.split("-----BEGIN")[0], ""]
    : [head, tailAt < 0 ? "" : end.slice(tailAt + 1)];
  // A slice would keep the whole text in memory.
  const kept = Buffer.from(`${first}\n[…]\n${last}`.trim()).toString();
  return { text: kept, gap: `${text.length - first.length - last.length} characters are left out at […].` };
}

/** Not as JSON, whose escapes would hide a secret from masking. */
function showArguments(args: unknown): string {
  if (!isRecord(args)) return asText(args);
  const show = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));
  return Object.entries(args)
    .map(([name, value]) => `${name}: ${show(value)}`)
    .join("\n");
}

type Message = Shown & { id: string; number: number };
type Call = { id: string; tool: string; args: Shown; isEnv: boolean; output?: string; isUnread?: boolean };

/** The first and the latest messages always, and then as many as fit, from both ends inwards. */
function chooseMessages(messages: Message[]): Message[] {
  const depthOf = (at: number): number =>
    Math.min(at - SHOWN.firstMessages, messages.length - 1 - at - SHOWN.lastMessages);
  let room = MOST.request;
  return messages
    .map((message, at) => ({ message, depth: depthOf(at) }))
    .toSorted((a, b) => a.depth - b.depth)
    .filter(({ message, depth }) => {
      const size = message.text.length + HEADING;
      const fits = depth < 0 || size <= room;
      if (fits) room -= size;
      return fits;
    })
    .map(({ message }) => message)
    .toSorted((a, b) => a.number - b.number);
}

function showCall({ tool, args, isEnv, output: printed }: Call, isLast: boolean): EvidencePart {
  const output = printed && isEnv ? reducePrinted(printed) : printed;
  const shown = output === undefined ? null : shorten(output, isLast ? MOST.lastOutput : MOST.output);
  const gaps = [
    output !== printed && "Of an environment file, only the names, hosts and paths are shown.",
    args.gap && `Of its arguments, ${args.gap}`,
    shown ? shown.gap && `Of its output, ${shown.gap}` : "Its output is too long to read.",
  ];
  const text = shown ? `${args.text}\n\nOutput:\n${shown.text}` : args.text;
  return {
    kind: "trail",
    source: tool.slice(0, 100),
    text,
    gap: gaps.filter(Boolean).join(" ") || undefined,
  };
}

/** Takes a conversation's steps in order, and keeps only what reviewers may be shown, however long it is. */
export function startHearing() {
  const messages: Message[] = [];
  let prompts: EvidencePart[] = [];
  let calls: Call[] = [];
  let claim: string | undefined;
  const gaps = new Set<string>();

  function hearWords({ origin, text, id }: Extract<Step, { kind: "said" }>): void {
    if (!text.trim()) return;
    if (origin !== "user") {
      const prompt = { kind: "prompt", source: OTHERS[origin], ...shorten(text, MOST.prompt) } as const;
      prompts = [...prompts.filter((each) => each.text !== prompt.text), prompt].slice(-SHOWN.prompts);
      return;
    }
    messages.push({ ...shorten(text, MOST.message), id, number: (messages.at(-1)?.number ?? 0) + 1 });
    if (messages.length > 2 * KEPT_MESSAGES) messages.splice(KEPT_MESSAGES, 1);
    // What came before the user's message no longer sets the agent to work.
    prompts = [];
  }

  function hear(step: Step): void {
    if (step.kind === "said") hearWords(step);
    else if (step.kind === "claim") claim = step.text.trim() || claim;
    else if (step.kind === "undone") {
      const at = step.count
        ? Math.max(0, messages.length - step.count)
        : messages.findLastIndex(({ id }) => id === step.id);
      if (at >= 0) messages.length = at;
    } else if (step.kind === "call") {
      if (OWN_TOOL.test(step.tool)) return;
      const given = showArguments(step.args);
      const isEnv = namesEnvFile(given);
      // A file tool's arguments hold what it writes.
      const args = shorten(isEnv ? reducePrinted(given.replace(WRITTEN, "$1\n")) : given, MOST.args);
      calls = [...calls, { ...step, args, isEnv }].slice(-4 * SHOWN.calls);
    } else if (step.kind === "output") {
      const call = calls.findLast(({ id }) => id === step.id);
      if (call) call.output = step.text;
    } else if (step.what === "message") gaps.add("A message was too long to read.");
    else for (const call of calls) call.isUnread = true;
  }

  function showRequest(): EvidencePart[] {
    const chosen = chooseMessages(messages);
    const total = messages.at(-1)?.number ?? 0;
    const missing = [
      ...(total === 0 ? ["Nothing in it is known to be the user's own words."] : []),
      ...(total > chosen.length ? [`${total - chosen.length} of the user's messages are left out.`] : []),
      ...gaps,
    ];
    const parts = chosen.map(({ number, text, gap }): EvidencePart => ({
      kind: "request",
      source: `message ${number} of ${total}`,
      text,
      gap,
    }));
    if (missing.length > 0)
      parts.push({ kind: "request", source: "the conversation", text: null, gap: missing.join(" ") });
    return parts;
  }

  function finish(): Heard {
    // A call with no output has not run yet, and the held call is one of those.
    const ran = calls.filter(({ output, isUnread }) => output !== undefined || isUnread);
    const trail = ran.slice(-SHOWN.calls).map((call) => showCall(call, call === ran.at(-1)));
    const [oldest] = trail;
    if (oldest && ran.length > trail.length)
      oldest.gap = `Earlier calls are left out. ${oldest.gap ?? ""}`.trim();
    const claims: EvidencePart[] = claim
      ? [{ kind: "claim", source: "its last message", ...shorten(claim, MOST.claim) }]
      : [];
    const last = messages.at(-1);
    return {
      parts: [...showRequest(), ...prompts, ...trail, ...claims],
      requestMark: last ? digestOf(last.id, last.text) : null,
    };
  }

  return { hear, finish, lack: (gap: string): void => void gaps.add(gap) };
}

export type Hearing = ReturnType<typeof startHearing>;
