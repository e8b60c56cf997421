import type { Io } from "./terminal.ts";

/** Runs a command as this process. */
export async function start(command: (argv: string[], io: Io) => Promise<number>): Promise<void> {
  // A reader such as `head` may close the pipe early, which is no fault.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
    process.exit();
  });
  process.exitCode = await command(process.argv.slice(2), process);
}
