import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Failure, Result } from "../board/operation.ts";
import type { ErrorCode } from "../common/error-codes.ts";

/** Any other code is a rule's refusal, which is a 409. */
const STATUS_BY_CODE: Partial<Record<ErrorCode, ContentfulStatusCode>> = {
  ambiguous_id: 400,
  choice_required: 400,
  empty_roster: 400,
  invalid_argument: 400,
  invalid_json: 400,
  invalid_options: 400,
  limit_exceeded: 400,
  missing_argument: 400,
  position_required: 400,
  reservations_required: 400,
  unknown_agent: 400,
  unknown_choice: 400,
  unauthorized: 401,
  forbidden: 403,
  forbidden_host: 403,
  forbidden_origin: 403,
  not_subscribed: 403,
  not_found: 404,
  unknown_board: 404,
  unknown_bulletin: 404,
  unknown_condition: 404,
  unknown_delivery: 404,
  unknown_house_rule: 404,
  method_not_allowed: 405,
  body_too_large: 413,
  rate_limited: 429,
  internal_error: 500,
  board_closed: 503,
  commit_unknown: 503,
  database_busy: 503,
  database_corrupt: 503,
  database_refused: 503,
  database_too_new: 503,
  database_unavailable: 503,
  database_unwritable: 503,
  disk_error: 503,
  disk_full: 503,
  invalid_settings: 503,
  sqlite_unavailable: 503,
};

export const failure = (code: ErrorCode, message: string): Failure => ({ status: "error", code, message });

/** The body is always the result object. The status repeats it for programs that read nothing else. */
export function reply<Data>(c: Context, result: Result<Data>): Response {
  if (result.status === "ok") return c.json(result as object);
  if (result.code === "unauthorized") c.header("WWW-Authenticate", 'Bearer realm="bulletin"');
  return c.json(result, STATUS_BY_CODE[result.code] ?? 409);
}
