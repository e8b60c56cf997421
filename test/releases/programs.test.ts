import { join } from "node:path";
import { execa } from "execa";
import { expect, it } from "vitest";
import { tempDir } from "../support/board.ts";
import { builtFile } from "../support/cli.ts";

it("runs a program written against release 1.0.0", async () => {
  const program = join(import.meta.dirname, "fixtures/program-1.0.0.mjs");
  const home = tempDir();
  const { stdout } = await execa(process.execPath, [program, builtFile(""), home], {
    env: { HOME: home, OPENCLAW_STATE_DIR: home },
    extendEnv: false,
  });
  expect(stdout.split("\n")).toEqual(["useLibrary", "useCommandLine", "useHttp", "useMcp"]);
});
