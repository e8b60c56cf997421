import { statfsSync } from "node:fs";

/**
 * Linux's magic numbers for the file systems that WAL cannot trust. It keeps its index in memory that is
 * mapped from a file, and these do not keep such memory the same for every process.
 */
const SHARED_MOUNTS = new Map([
  [0x6969, "NFS"],
  [0x517b, "SMB"],
  [0xff534d42, "SMB"],
  [0xfe534d42, "SMB"],
  [0x01021997, "9p"],
  // The folders that Docker Desktop and OrbStack share report one of these two.
  [0x65735546, "virtiofs or FUSE"],
  [0x6a656a63, "virtiofs"],
]);

/** The kind of network or virtual machine mount that holds a path, or null on a local disk. */
export const findSharedMount = (path: string): string | null =>
  SHARED_MOUNTS.get(statfsSync(path).type >>> 0) ?? null;

/** With a rollback journal, the commit is the journal's deletion, which only `extra` flushes. */
export const chooseJournal = (folder: string): string =>
  findSharedMount(folder)
    ? "pragma journal_mode = delete; pragma synchronous = extra"
    : "pragma journal_mode = wal; pragma synchronous = full";
