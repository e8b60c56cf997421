import { stripVTControlCharacters } from "node:util";
import type { Env } from "../config/settings.ts";
import { MAX_OUTPUT_BYTES } from "./printed-answer.ts";

/** From SIGTERM to SIGKILL, and from an exit to giving up on output that something else holds open. */
const GRACE_MS = 2000;
const EXCERPT = 250;

export interface Run {
  argv: string[];
  input: string;
  cwd: string;
  env: Env;
  limitMs: number;
  signal: AbortSignal;
  /** Masks secrets. It is applied before text is cut, which could leave half of one. */
  mask(text: string): string;
}

/** Both ends, since some programs give the cause first and some last. */
export const excerptOf = (text: string): string =>
  JSON.stringify(text.length > 2 * EXCERPT ? `${text.slice(0, EXCERPT)} … ${text.slice(-EXCERPT)}` : text);

/** Some programs colour their output even when it goes to a pipe. */
const textOf = (bytes: Uint8Array): string =>
  stripVTControlCharacters(new TextDecoder().decode(bytes)).trim();

function killGroup(pid: number): void {
  try {
    process.kill(-pid, "SIGKILL");
  } catch {
    // Nothing was left of it.
  }
}

/** Runs a program with no shell, and gives its standard output. What it started ends with it. */
export async function runCommand({ argv, input, cwd, env, limitMs, signal, mask }: Run): Promise<string> {
  const { execa } = await import("execa");
  const [file = "", ...args] = argv;
  const hasGroups = process.platform !== "win32";
  const child = execa(file, args, {
    input,
    cwd,
    env,
    extendEnv: false,
    detached: hasGroups,
    timeout: limitMs,
    cancelSignal: signal,
    forceKillAfterDelay: GRACE_MS,
    encoding: "buffer",
    maxBuffer: MAX_OUTPUT_BYTES,
    reject: false,
  });
  const { pid, stdout, stderr } = child;
  let abandon: NodeJS.Timeout | undefined;
  if (pid !== undefined) {
    child.once("exit", () => {
      if (hasGroups) killGroup(pid);
      abandon = setTimeout(() => [stdout, stderr].forEach((stream) => stream.destroy()), GRACE_MS);
    });
    // Past the cap, execa only stops reading, and a program can ignore that.
    for (const stream of [stdout, stderr]) stream.once("close", () => stream.readableEnded || child.kill());
  }
  const result = await child;
  clearTimeout(abandon);
  if (result.exitCode === 0 && !result.isMaxBuffer) return textOf(result.stdout);

  const name = `The command ${JSON.stringify(file)}`;
  if (pid === undefined) {
    const cause = result.code === "ENOENT" ? "was not found" : `could not be started (${result.code})`;
    throw new Error(`${name} ${cause}. Check "command" in the settings; it runs in ${cwd}, with no shell`);
  }
  if (result.isMaxBuffer) throw new Error(`${name} printed more than its limit of 1 MB, and was stopped`);
  if (result.timedOut)
    throw new Error(`${name} was still running after ${Math.ceil(limitMs / 1000)} s, and was stopped`);
  if (result.isCanceled) throw new Error(`${name} was stopped, because the process that ran it was ending`);
  const ending = result.signal ? `was ended by ${result.signal}` : `exited with code ${result.exitCode}`;
  const said = mask(textOf(result.stderr) || textOf(result.stdout));
  throw new Error(`${name} ${ending}${said && `: ${excerptOf(said)}`}`);
}
