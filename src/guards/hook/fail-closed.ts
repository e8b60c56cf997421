import type { Verdict } from "../hold-call.ts";

const TAKE_VALUES = new Set(["--home", "--as", "--timeout"]);

/** The words of a `bulletin` command line that are no flags. The first names the command. */
export const listCommandWords = (argv: readonly string[]): string[] =>
  argv.filter((word, index) => !word.startsWith("-") && !TAKE_VALUES.has(argv[index - 1] ?? ""));

/** Whether an assistant awaits a verdict. A misspelt name counts, so that it blocks. */
export function isHookRun(argv: readonly string[]): boolean {
  const [command, name] = listCommandWords(argv);
  return (
    command === "hook" &&
    name !== undefined &&
    !["install", "uninstall", "help"].includes(name) &&
    !argv.some((word) => word === "--help" || word === "-h")
  );
}

/** Every assistant blocks on this code, given a reason on standard error. On most others, the call runs. */
const BLOCK = 2;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR2", "SIGALRM"] as const;
/** How long stopped work has to end the agents that it woke. */
const WIND_DOWN_MS = 3000;

export interface HookProcess {
  /** Aborts when the process is told to stop, or runs out of time. */
  signal: AbortSignal;
  stop(why: string): void;
  /** Blocks the call unless there is a verdict this long after the process started. */
  endBy(uptimeMs: number): void;
}

const explain = (why: string): string =>
  `This call did not run, because the bulletin hook could not check it against the guards. ${why} Do not get round the hook. Tell your user.`;

/** An unexpected error's message could hold a secret, and the model reads this. */
function describeError(error: unknown): string {
  const { name, code, message } = Object(error) as NodeJS.ErrnoException;
  return name === "BulletinError" ? message : `It failed with ${code ?? name ?? "an error"}.`;
}

/** Runs `judge` as this process, which exits 0 only if it allows the call. This file loads nothing, so it cannot fail to. */
export async function failClosed(judge: (hook: HookProcess) => Promise<Verdict>): Promise<void> {
  const stopped = new AbortController();
  let exitCode: number | undefined;
  let deadline: NodeJS.Timeout | undefined;

  function block(reason: string): void {
    if (exitCode !== undefined) return;
    exitCode = BLOCK;
    process.stderr.write(`${reason}\n`, () => process.exit());
  }
  function stop(why: string): void {
    stopped.abort(why);
    setTimeout(() => block(explain(why)), WIND_DOWN_MS);
  }
  function endBy(uptimeMs: number): void {
    clearTimeout(deadline);
    const leftMs = uptimeMs - WIND_DOWN_MS - process.uptime() * 1000;
    deadline = setTimeout(() => stop("Its time ran out."), Math.max(leftMs, 0));
  }

  process.on("exit", () => {
    block(explain("It ended early."));
    process.exitCode = exitCode;
  });
  process.on("uncaughtException", (error) => block(explain(describeError(error))));
  for (const name of SIGNALS) process.on(name, () => stop(`It was stopped by ${name}.`));

  try {
    const verdict = await judge({ signal: stopped.signal, stop, endBy });
    if (stopped.signal.aborted) return block(explain(String(stopped.signal.reason)));
    if (!verdict.allowed) return block(verdict.reason);
    if (exitCode !== undefined) return;
    // Silence leaves the call to the assistant's own permission checks, which an "allow" would waive.
    exitCode = 0;
    process.exit();
  } catch (error) {
    block(explain(describeError(error)));
  }
}
