import { FORMAT_VERSION, readFormatVersion } from "./migrate.ts";
import type { Store } from "./store.ts";

/** Another machine may upgrade the database under a running process, which must then stop writing to it. */
export const guardFormat = (store: Store): Store => ({
  ...store,
  write: (work) =>
    store.write(async (tx) => {
      const newer = tx.db.selectFrom("migrations").select("version").where("version", ">", FORMAT_VERSION);
      if (await newer.executeTakeFirst()) await readFormatVersion(tx);
      return work(tx);
    }),
});
