import { inScope, type Scope } from "../search/scope.ts";
import { stepsOn } from "../search/steps.ts";
import type { Store, Tx } from "../store/store.ts";

/** How many keys one step may examine, however few of them are in scope. */
const KEYS_PER_STEP = 5000;

/** The keys in scope, oldest first, with the event loop free between steps. Later posts are left out. */
export async function* keysIn(store: Store, scope: Scope, pageSize: number): AsyncGenerator<number[]> {
  const step = stepsOn(store);
  const keys = ({ db }: Tx) => db.selectFrom("bulletins").select("seq");
  const newest = await step((tx) => keys(tx).orderBy("seq", "desc").limit(1).executeTakeFirst());
  const end = newest?.seq ?? 0;
  for (let after = 0; after < end; after += KEYS_PER_STEP) {
    const rows = await step((tx) =>
      keys(tx)
        .where("seq", ">", after)
        .where("seq", "<=", Math.min(after + KEYS_PER_STEP, end))
        .where(inScope(scope))
        .orderBy("seq")
        .execute(),
    );
    for (let at = 0; at < rows.length; at += pageSize)
      yield rows.slice(at, at + pageSize).map(({ seq }) => seq);
  }
}
