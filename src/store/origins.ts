import { isOrigin, parseColumn } from "./shapes.ts";
import type { Tx } from "./store.ts";

/** What `ask` gathered as attachments, so that it can gather them again. */
export interface Sources {
  /** The folder from which the paths were typed. */
  cwd: string;
  files: string[];
  /** What the diff is against. */
  diff: string | null;
  excluded: string[];
  input: boolean;
  untracked?: boolean | undefined;
}

/** The commits between which a diff was made. There is no `tip` before a repository's first commit. */
export interface Start {
  base: string;
  tip: string | null;
}

/** What the seats were given, so that a later process can tell whether it is still there. */
export interface Reviewed {
  revision: number;
  start?: Start | undefined;
  /** A digest of each attached file, under its path as typed. */
  files: [path: string, digest: string][];
  /** The same for each changed file, under its path in git. Null unless the diff was of the working tree. */
  changes: [path: string, digest: string][] | null;
}

/** Where `ask` put a question from. It is kept so that any later process wakes the seats as that one would. */
export interface Origin {
  host: string;
  /** The repository that was asked about. */
  folder: string | null;
  /** Seats that are in no settings file, as `--with` names them. They hold no key and no address. */
  seats: string[];
  sources: Sources;
  reviewed?: Reviewed;
}

export async function saveOrigin({ db }: Tx, seq: number, origin: Origin): Promise<void> {
  const row = { folder_host: origin.folder === null ? null : origin.host, origin: JSON.stringify(origin) };
  await db
    .insertInto("origins")
    .values({ bulletin_seq: seq, ...row })
    .onConflict((conflict) => conflict.column("bulletin_seq").doUpdateSet(row))
    .execute();
}

export async function loadOrigin({ db }: Tx, seq: number): Promise<Origin | undefined> {
  const row = await db
    .selectFrom("origins")
    .select("origin")
    .where("bulletin_seq", "=", seq)
    .executeTakeFirst();
  return row && parseColumn<Origin>(row.origin, isOrigin);
}
