import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** A message as a person sees it. */
export interface Shown {
  id: string;
  channel: string;
  /** The id of the thread, topic or reply chain that it belongs to. */
  thread: string | null;
  /** Everything outside a quote's frame. */
  own: string;
  quoted: string;
  pings: string[];
  /** `data` is what the platform sends back on a tap. */
  buttons?: { label: string; data: string }[];
  /** All of it in order, as a notification starts. */
  text?: string;
}

export interface Reply {
  status?: number;
  headers?: Record<string, string>;
  body: unknown;
}

export interface Incoming {
  method: string;
  path: string;
  headers: Record<string, string | string[] | undefined>;
  body: string;
}

/** `lost` and `stalled` act on the request and then drop or withhold the reply. */
export type Fault = "down" | "429" | "500" | "hang" | "lost" | "stalled" | null;

export class Refused extends Error {
  reply: Reply;
  constructor(reply: Reply) {
    super("refused");
    this.reply = reply;
  }
}

/** What every stand-in keeps, and what a test may set. */
export function createState() {
  const calls = new Map<string, number[]>();
  const state = {
    messages: [] as Shown[],
    requests: [] as Incoming[],
    /** How often the client went faster than the platform allows. */
    overruns: 0,
    revoked: false,
    /** Messages that hold this word are refused, as by a content filter. */
    banned: null as string | null,
    fault: (_request: Incoming): Fault => null,
    /** Answers requests that the board never makes, such as those of OpenClaw's own bot. */
    intercept: (_request: Incoming): Reply | Promise<Reply> | undefined => undefined,
    onUpgrade: (_request, socket, _head): void => socket.destroy(),
    /** Counts a call against a limit. Returns the milliseconds to wait if it is over. */
    overLimit(key: string, count: number, perMs: number): number {
      const recent = (calls.get(key) ?? []).filter((at) => at + perMs > Date.now());
      if (recent.length >= count) {
        state.overruns += 1;
        return recent[0] + perMs - Date.now();
      }
      calls.set(key, [...recent, Date.now()]);
      return 0;
    },
    recentCalls: (key: string) => calls.get(key) ?? [],
    remove(gone: (message: Shown) => boolean) {
      state.messages = state.messages.filter((message) => !gone(message));
    },
  };
  return state;
}

export async function serve(
  state: ReturnType<typeof createState>,
  handle: (request: Incoming) => Reply,
  tooMany: (waitMs: number) => Reply,
) {
  const act = (request: Incoming): Reply => {
    try {
      return handle(request);
    } catch (error) {
      if (error instanceof Refused) return error.reply;
      throw error;
    }
  };
  const server = createServer(async (incoming, response) => {
    const body = await text(incoming).catch(() => null);
    if (body === null) return;
    const request = { method: incoming.method!, path: incoming.url!, headers: incoming.headers, body };
    state.requests.push(request);
    const fault = state.fault(request);
    if (fault === "lost" || fault === "stalled") act(request);
    if (fault === "down" || fault === "lost") return void incoming.socket.destroy();
    if (fault === "hang" || fault === "stalled") return;
    if (fault === "500") {
      // A careless proxy's page, which gives the token away if the client repeats it.
      const page = `<h1>Bad gateway</h1> ${request.path} ${request.headers.authorization}`;
      return void response.writeHead(502, { "content-type": "text/html" }).end(page);
    }
    const reply = fault === "429" ? tooMany(3000) : await (state.intercept(request) ?? act(request));
    response.writeHead(reply.status ?? 200, { "content-type": "application/json", ...reply.headers });
    response.end(JSON.stringify(reply.body));
  });
  server.on("upgrade", (...upgrade) => state.onUpgrade(...upgrade));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as { port: number }).port}`,
    async close() {
      server.closeAllConnections();
      await once(server.close(), "close");
    },
  };
}

export const unescapeHtml = (html: string): string =>
  html.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&quot;", '"').replaceAll("&amp;", "&");
