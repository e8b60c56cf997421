import { join } from "node:path";
import { execa } from "execa";
import { expect, it } from "vitest";
import { tempDir } from "../support/board.ts";

const STEPS = join(import.meta.dirname, "../../.ci/steps.sh");

const run = (script) =>
  execa("bash", ["-c", `set -euo pipefail; source "$0"\n${script}`, STEPS], {
    cwd: tempDir(),
    reject: false,
  });

it("runs two lists of steps at once, and prints each one's output whole, with durations", async () => {
  // Each list waits for the other at the pipe, so they would hang if they took turns.
  const { exitCode, stdout } = await run(`
    mkfifo meeting
    left() { step echo l1; cat meeting; step echo l2; }
    right() { step echo r1; : >meeting; step echo r2; }
    side_by_side left right`);

  expect(exitCode).toBe(0);
  expect(stdout.match(/^[lr]\d$/gm)).toEqual(["l1", "l2", "r1", "r2"]);
  expect(stdout.split("== Summary")[1].match(/^passed +\d+ s {2}echo/gm)).toHaveLength(4);
});

it.each(["bad", "side_by_side bad good", "side_by_side good bad"])("fails at %s", async (line) => {
  const { exitCode, stdout } = await run(`
    good() { step true; }
    bad() { step sh -c 'echo the cause; exit 3'; step echo unreached; }
    ${line}
    step echo unreached`);

  expect(exitCode).toBe(3);
  expect(stdout).toMatch(/^the cause$[^]*== Summary[^]*^FAILED/m);
  expect(stdout).not.toContain("unreached");
});
