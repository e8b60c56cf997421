import { spawnSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const SIZE_BYTES = 8 * 2 ** 20;

export const NEEDS_MOUNT = "A real full disk needs Linux and the right to mount a tmpfs.";

/** Makes the test's own `folder` a small file system that can really fill up. Null where that is not allowed. */
export function mountSmallDisk(folder) {
  if (process.platform !== "linux") return null;
  mkdirSync(folder, { recursive: true });
  if (spawnSync("mount", ["-t", "tmpfs", "-o", `size=${SIZE_BYTES}`, "tmpfs", folder]).status !== 0)
    return null;
  const ballast = join(folder, "ballast");
  return {
    fill() {
      try {
        writeFileSync(ballast, Buffer.alloc(SIZE_BYTES + 1));
      } catch (error) {
        if (error.code !== "ENOSPC") throw error;
      }
    },
    free: () => rmSync(ballast),
    unmount: () => void spawnSync("umount", ["--lazy", folder]),
  };
}
