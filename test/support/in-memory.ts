import { accessSync, chmodSync, constants, mkdtempSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const MEMORY = "/dev/shm";
const NEEDED_BYTES = 4 * 2 ** 30;

/** Containers often make it small, or forbid running programs from it. Other systems than Linux lack it. */
function makeFolderInMemory() {
  let folder;
  try {
    const { bavail, bsize } = statfsSync(MEMORY);
    if (bavail * bsize < NEEDED_BYTES) return undefined;
    folder = mkdtempSync(join(MEMORY, "bulletin-"));
    writeFileSync(join(folder, "program"), "", { mode: 0o700 });
    accessSync(join(folder, "program"), constants.X_OK);
    return folder;
  } catch {
    if (folder) rmSync(folder, { recursive: true });
    return undefined;
  }
}

/** Every commit waits for the disk, so a run keeps its temporary files in memory where it can. */
export default function setup({ provide }) {
  provide("tmpOnDisk", tmpdir());
  const folder = makeFolderInMemory();
  if (!folder) return undefined;
  // As with /tmp, PostgreSQL's user must be able to reach a folder of its own in it.
  chmodSync(folder, 0o711);
  process.env.TMPDIR = folder;
  return () => rmSync(folder, { recursive: true, force: true });
}
