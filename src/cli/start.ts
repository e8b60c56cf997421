import { type Io, isClosedPipe } from "../common/terminal.ts";

/** Node's own code for a top-level `await` that never settles. */
const UNFINISHED = 13;

/** Runs a command as this process. */
export function start(command: (argv: string[], io: Io) => Promise<number>): void {
  // A reader such as `head` may leave early. The command goes on, since a gate's exit code is its answer.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", (error) => {
      if (!isClosedPipe(error)) throw error;
    });
  }
  // Node exits 0 when nothing is left to wait for, which would pass a gate whose work never finished.
  process.exitCode = UNFINISHED;
  void command(process.argv.slice(2), process).then((code) => (process.exitCode = code));
}
