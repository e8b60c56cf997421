import { type Io, isClosedPipe } from "../common/terminal.ts";

/** Runs a command as this process. */
export async function start(command: (argv: string[], io: Io) => Promise<number>): Promise<void> {
  // A reader such as `head` may leave early. The command goes on, since a gate's exit code is its answer.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", (error) => {
      if (!isClosedPipe(error)) throw error;
    });
  }
  process.exitCode = await command(process.argv.slice(2), process);
}
