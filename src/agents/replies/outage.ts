import { setTimeout as sleep } from "node:timers/promises";
import type { Result } from "../../board/operation.ts";
import type { ErrorCode } from "../../common/error-codes.ts";

const OUTAGES: ErrorCode[] = [
  "disk_full",
  "disk_error",
  "database_busy",
  "database_unavailable",
  "database_unwritable",
  "commit_unknown",
];
const LONGEST_GAP_MS = 500;

export const isOutage = (result: Result): boolean =>
  result.status === "error" && OUTAGES.includes(result.code);

/** Repeats a call that is safe to repeat until the store takes it. Once `signal` aborts, it tries one last time. */
export async function outlastOutage(save: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
  for (let gapMs = 20; ; gapMs = Math.min(2 * gapMs, LONGEST_GAP_MS)) {
    const result = await save();
    if (!isOutage(result) || signal.aborted) return result;
    await sleep(gapMs, null, { signal }).catch(() => undefined);
  }
}
