import { createState, type Incoming } from "./service.ts";

const IDS = {
  board: "group:board",
  alerts: "group:alerts",
  notices: "group:notices",
  forbidden: "group:left",
  unknown: "group:none",
};
const OPERATORS = { discord: "1400000000000000001", slack: "U0OPERATOR", telegram: "5550001" };
const BAR = "│ ";

/**
 * Markdown as the host's channels draw it. They keep no quote marks, so only the bar frames a quote,
 * and they suppress no mention, in code or out of it.
 */
export function drawAsHost(markdown: string) {
  const drawn = markdown.replace(
    /```[\w+#.-]*\n([^]*?)\n```|\\([^\w\s]|_)|(https?:\/\/[^\s<)]+)|`([^`]+)`|(?<= )([*_])(?= )|^> |^#+ |\*|~~|\b_|_\b/gm,
    (_all, block, escaped, url, span, lone) => block ?? escaped ?? url ?? span ?? lone ?? "",
  );
  const lines = drawn.replace(/\|\|(.*?)\|\|/g, "$1").split("\n");
  return {
    text: lines.join("\n"),
    own: lines.filter((line) => !line.startsWith(BAR)).join("\n"),
    quoted: lines.flatMap((line) => (line.startsWith(BAR) ? [line.slice(BAR.length)] : [])).join("\n"),
    pings: [...drawn.matchAll(/(?:<[@!]|\B@|tg:\/\/user\?id=)([\w+]+)/g)].map((match) => match[1]),
  };
}

/** What the WhatsApp and iMessage adapters take for a model's leaked workings, and cut with all that follows. */
const LEAKED = /\[Tool Result for ID|\[\s*TOOL_(CALL|RESULT)\s*\]|<\s*(think|relevant[-_]memories)\b/i;
const dropLeaked = (text: string) => text.slice(0, LEAKED.exec(text)?.index);

/** Stands in for one of the host's channel adapters, which the tests in test/host reach in a real gateway. */
export async function startHostChannel(platform: string) {
  const state = createState();
  const textLimit = platform === "discord" ? 2000 : 4000;

  async function sendText(to: string, text: string): Promise<void> {
    const request: Incoming = { method: "POST", path: to, headers: {}, body: text };
    state.requests.push(request);
    const fault = state.fault(request);
    if (fault === "down") throw new Error("connect ECONNREFUSED");
    if (fault === "429" || fault === "500") throw new Error(`HTTP ${fault}`);
    if (fault === "hang") return new Promise(() => {});
    if (state.revoked) throw new Error("Unauthorized");
    if (to === IDS.unknown) throw new Error("Group not found");
    if (to === IDS.forbidden) throw new Error("Missing Access");
    if (text.length > textLimit || !text.isWellFormed()) throw new Error("Invalid message");
    state.messages.push({
      id: String(state.requests.length),
      channel: to,
      thread: null,
      ...drawAsHost(["whatsapp", "imessage"].includes(platform) ? dropLeaked(text) : text),
    });
    if (fault === "lost") throw new Error("socket hang up");
    if (fault === "stalled") return new Promise(() => {});
  }

  return Object.assign(state, {
    close: async () => {},
    settings: { platform },
    channels: IDS,
    operator: OPERATORS[platform] ?? "+15550001",
    host: async () => ({ textLimit, sendText }),
  });
}
