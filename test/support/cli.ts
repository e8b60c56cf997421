import { spawn } from "node:child_process";
import { join } from "node:path";
import { PassThrough, Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { inject } from "vitest";
import { main } from "../../src/cli/main.ts";
import { ensureBuilt } from "./build.ts";

const envFor = (home, env) => ({ BULLETIN_HOME: home, OPENCLAW_STATE_DIR: home, USER: "operator", ...env });

const outcome = (code, stdout, stderr) => ({ code, stdout, stderr, json: () => JSON.parse(stdout) });

/** Runs the command line in this process, which is quick. */
export async function cli(home, argv, { env = {}, input = "", isTTY = false } = {}) {
  const [stdout, stderr] = [Object.assign(new PassThrough(), { isTTY }), new PassThrough()];
  const written = Promise.all([text(stdout), text(stderr)]);
  const stdin = Readable.from([Buffer.from(input)]);
  const code = await main(argv, { env: envFor(home, env), stdin, stdout, stderr });
  stdout.end();
  stderr.end();
  return outcome(code, ...(await written));
}

export const builtFile = (name = "cli.js") => join(ensureBuilt(inject("dist")), name);

/** Starts the built command as a process of its own. `ended` gives what `cli` does. */
export function spawnCli(home, argv, { env = {}, file = "cli.js" } = {}) {
  const child = spawn(process.execPath, [builtFile(file), ...argv], {
    env: { PATH: process.env.PATH, HOME: inject("userHome"), ...envFor(home, env) },
  });
  const heard = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"])
    child[name].setEncoding("utf8").on("data", (chunk) => (heard[name] += chunk));
  const ended = new Promise((resolve) =>
    child.on("close", (code) => resolve(outcome(code, heard.stdout, heard.stderr))),
  );
  return { child, heard, ended };
}
