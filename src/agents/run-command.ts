import { existsSync } from "node:fs";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import type { Env } from "../config/settings.ts";
import { MINUTE_MS } from "../core/policy.ts";
import { citeOutput, MAX_OUTPUT_BYTES } from "./replies/output.ts";
import type { Output } from "../config/agent-kinds/kind.ts";

/** The wait from SIGTERM to SIGKILL, and from an exit to giving up on output that something else holds open. */
const GRACE_MS = 2000;
/** How much is kept of each end of standard error. Far more than is shown, so that a secret cut in two here is never shown. */
const ERROR_BYTES = 64 * 1024;

const DEFAULT_LIMIT_MS = 10 * MINUTE_MS;
/** A wake in a round's last moment still gets time to start. */
const LEAST_LIMIT_MS = 1000;

export const limitRunMs = (timeoutMs: number | undefined, timeLeftMs: number): number =>
  Math.min(timeoutMs ?? DEFAULT_LIMIT_MS, Math.max(timeLeftMs, LEAST_LIMIT_MS));

export interface Run {
  argv: string[];
  input: string;
  cwd: string;
  env: Env;
  limitMs: number;
  /** The limit on standard output. */
  maxBytes?: number;
  signal: AbortSignal;
  /** Masks secrets. It is applied before text is cut, which could leave half of one. */
  mask(text: string): string;
  /** Told of each line of standard output as it is printed. */
  onLine?: ((line: string) => void) | undefined;
}

/** Some programs colour their output even when it goes to a pipe. */
const textOf = (bytes: Uint8Array): string =>
  stripVTControlCharacters(new TextDecoder().decode(bytes)).trim();

/** Reads all of a stream, and keeps its two ends. */
function keepEnds(stream: Readable): () => string {
  let kept = Buffer.alloc(0);
  stream.on("data", (chunk: Uint8Array) => {
    kept = Buffer.concat([kept, chunk]);
    if (kept.length > 2 * ERROR_BYTES)
      kept = Buffer.concat([kept.subarray(0, ERROR_BYTES), kept.subarray(-ERROR_BYTES)]);
  });
  return () => textOf(kept);
}

function killGroup(pid: number): void {
  try {
    process.kill(-pid, "SIGKILL");
  } catch {
    // Nothing was left of it.
  }
}

/** Runs a program with no shell, and gives what it printed, however it ended. What it started ends with it. */
export async function runCommand(run: Run): Promise<Output> {
  const { argv, input, cwd, env, limitMs, maxBytes = MAX_OUTPUT_BYTES, signal, mask } = run;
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
    maxBuffer: maxBytes,
    buffer: { stdout: true, stderr: false },
    reject: false,
  });
  const { pid, stdout, stderr } = child;
  const readErrors = keepEnds(stderr);
  // A stream's errors reach us through the result, and readline would throw them again.
  if (run.onLine)
    createInterface({ input: stdout })
      .on("line", run.onLine)
      .on("error", () => undefined);
  let abandon: NodeJS.Timeout | undefined;
  if (pid !== undefined) {
    child.once("exit", () => {
      if (hasGroups) killGroup(pid);
      abandon = setTimeout(() => [stdout, stderr].forEach((stream) => stream.destroy()), GRACE_MS);
    });
    // Past the cap, execa only stops reading, and a program can ignore that.
    stdout.once("close", () => stdout.readableEnded || child.kill());
  }
  const result = await child;
  clearTimeout(abandon);
  const text = textOf(result.stdout ?? new Uint8Array());
  const errors = readErrors();

  function describeFailure(): string | null {
    if (pid === undefined) {
      if (!existsSync(cwd)) return `could not be started, because the folder ${cwd} does not exist`;
      const cause = result.code === "ENOENT" ? "was not found" : `could not be started (${result.code})`;
      return `${cause}. Check "command" in the settings; it runs in ${cwd}, with no shell`;
    }
    // These causes come before the exit code, since a program that is told to stop may exit 0.
    if (result.isMaxBuffer) return `printed more than its limit of ${maxBytes / 2 ** 20} MB, and was stopped`;
    if (result.timedOut) return `was still running after ${Math.ceil(limitMs / 1000)} s, and was stopped`;
    if (result.isCanceled) return "was stopped, because the process that ran it was ending";
    if (result.exitCode === 0) return null;
    const ending = result.signal ? `was ended by ${result.signal}` : `exited with code ${result.exitCode}`;
    return ending + citeOutput(": ", mask(errors || text));
  }
  const failure = describeFailure();
  return {
    text,
    errors,
    cut: result.isMaxBuffer,
    failure: failure && `The command ${JSON.stringify(file)} ${failure}`,
  };
}
