import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import type { Board } from "../../board/board.ts";
import { call, failureOf } from "../../board/call.ts";
import type { Result } from "../../board/operation.ts";
import type { ErrorCode } from "../../common/error-codes.ts";
import { parseJson } from "../../common/parse-json.ts";
import { dashboardAsset, type DashboardFile, dashboardPage, headersFor } from "../../http/dashboard-files.ts";
import { failure } from "../../http/reply.ts";

const READS = ["overview", "list", "timeline", "stats", "export"] as const;
const READER = { actor: { kind: "operator", id: "control-ui" } } as const;

type Reply = DashboardFile & { status: number };
export type TabHandler = (method: string | undefined, url: string | undefined) => Promise<Reply>;

// The Control UI's frame is sandboxed, so its origin is "null". Any site can make such a frame, and the gateway's
// cookie goes with its requests too. So data also needs the key in our page, which no other site can read.
const FOR_THE_FRAME = { "access-control-allow-origin": "null", "access-control-allow-credentials": "true" };

const json = (status: number, result: Result): Reply => ({
  status,
  headers: { ...headersFor("application/json"), ...FOR_THE_FRAME },
  body: JSON.stringify(result),
});

const refusal = (status: number, code: ErrorCode, message: string): Reply =>
  json(status, failure(code, message));

const digestOf = (text: string): Buffer => createHash("sha256").update(text).digest();

/** Answers requests that the gateway has already authenticated. */
export function tabHandler(root: string, board: () => Board): TabHandler {
  const key = randomBytes(24).toString("base64url");

  async function read(name: (typeof READS)[number], query: URLSearchParams): Promise<Reply> {
    if (!timingSafeEqual(digestOf(query.get("key") ?? ""), digestOf(key))) {
      return refusal(403, "stale_page", "This page is from before the gateway restarted. Reload it.");
    }
    const args = parseJson(query.get("args") ?? "{}");
    if (args === undefined) return refusal(400, "invalid_json", "args must be a JSON object.");
    try {
      return json(200, await call(board(), name, args, READER));
    } catch (error) {
      return json(503, failureOf(error));
    }
  }

  return async (method, url = "") => {
    if (method !== "GET" && method !== "HEAD") {
      const reply = refusal(
        405,
        "method_not_allowed",
        'This tab can only read. To act, run "bulletin serve".',
      );
      return { ...reply, headers: { ...reply.headers, allow: "GET, HEAD" } };
    }
    const { pathname, searchParams } = new URL(url, "http://gateway");
    const [, folder, name = ""] = pathname.slice(root.length).split("/");
    // The page's links are relative, so its address must end in a slash.
    if (folder === undefined) return { status: 308, headers: { location: `${root}/` }, body: "" };
    if (folder === "") return { status: 200, ...dashboardPage(key) };
    const asset = folder === "assets" && (await dashboardAsset(name));
    if (asset) return { status: 200, ...asset };
    const operation = folder === "read" && READS.find((each) => each === name);
    return operation
      ? read(operation, searchParams)
      : refusal(404, "not_found", "The dashboard has no such page.");
  };
}
