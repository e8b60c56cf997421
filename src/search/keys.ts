import { inScope, type Scope } from "./scope.ts";
import type { Step } from "./steps.ts";

/** How many bulletins one step may examine, however few of them are in scope. */
const KEYS_PER_STEP = 5000;

/** Up to `limit` keys in scope: oldest first from `after`, or newest first from `before`. */
export async function keysInScope(
  step: Step,
  scope: Scope,
  from: { after: number } | { before: number },
  limit: number,
): Promise<number[]> {
  const newest = await step(({ db }) =>
    db.selectFrom("bulletins").select("seq").orderBy("seq", "desc").limit(1).executeTakeFirst(),
  );
  const end = newest?.seq ?? 0;
  const rising = "after" in from;
  const stride = rising ? KEYS_PER_STEP : -KEYS_PER_STEP;
  const keys: number[] = [];
  let low = rising ? from.after + 1 : Math.min(from.before, end + 1) - KEYS_PER_STEP;
  for (; keys.length < limit && low <= end && low + KEYS_PER_STEP > 1; low += stride) {
    const rows = await step(({ db }) =>
      db
        .selectFrom("bulletins")
        .select("seq")
        .where("seq", ">=", low)
        .where("seq", "<", low + KEYS_PER_STEP)
        .where(inScope(scope))
        .orderBy("seq", rising ? "asc" : "desc")
        .limit(limit - keys.length)
        .execute(),
    );
    keys.push(...rows.map(({ seq }) => seq));
  }
  return keys;
}
