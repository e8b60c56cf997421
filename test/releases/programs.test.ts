import { join } from "node:path";
import { execa } from "execa";
import { expect, it } from "vitest";
import { tempDir } from "../support/board.ts";
import { builtFile } from "../support/cli.ts";

/** Gives the parts of the program that ran to their end. */
async function runProgram(name, ...flags) {
  const program = join(import.meta.dirname, "fixtures", name);
  const home = tempDir();
  const { stdout } = await execa(process.execPath, [program, builtFile(""), home, ...flags], {
    env: { PATH: process.env.PATH, HOME: home, OPENCLAW_STATE_DIR: home },
    extendEnv: false,
  });
  return stdout.split("\n");
}

it("runs a program written against the release of format 1", async () => {
  expect(await runProgram("program-format-1.mjs")).toEqual([
    "useLibrary",
    "useCommandLine",
    "useHttp",
    "useMcp",
  ]);
});

it("runs a program written against the release of format 2, once it takes the changelog's steps", async () => {
  const parts = await runProgram("program-format-2.mjs", "--upgraded");
  expect(parts).toEqual(["useLibrary", "useGate", "useAsk", "useHook", "useHttp"]);
});
