import { type Command, CommanderError, Option } from "commander";
import { failureOf, reportFailure } from "../board/call.ts";
import { BulletinError } from "../common/errors.ts";
import { refuseMissingValues } from "./flag-values.ts";
import { type GlobalFlags, openSession, printJson, type Session } from "./session.ts";
import { clean, type Io } from "./terminal.ts";

export const EXIT = { done: 0, failed: 1, usage: 2, notApproved: 3, stillOpen: 4 } as const;

/** Makes a commander action of `work`, which gets the positional arguments, then the flags, and may give an exit code. */
export type Action = <Args extends unknown[]>(
  work: (session: Session, ...args: Args) => Promise<number | void>,
) => (this: Command, ...args: Args) => Promise<void>;

/** Adds commands to the program. Whatever is slow to load belongs in a dynamic import inside the action. */
export type AddCommands = (program: Command, action: Action) => void;

/** A missing flag that commander cannot know to be missing. */
export const usageError = (message: string): BulletinError => new BulletinError("usage", message);

const globalOptions = (): Option[] => [
  new Option(
    "--home <dir>",
    "the mailroom folder (default: $BULLETIN_HOME, or mailroom in OpenClaw's state folder)",
  ),
  new Option("--as <agent>", "act as this agent; without it you are an operator"),
  new Option("--json", "print the result as JSON"),
];

/** So that they may also follow a command's name. */
function repeatGlobalOptions({ commands }: Command): void {
  for (const command of commands) {
    for (const option of globalOptions()) command.addOption(option.hideHelp());
    repeatGlobalOptions(command);
  }
}

/** Parses `argv`, runs the command, reports any failure, and gives the exit code. */
export async function runProgram(
  program: Command,
  add: AddCommands[],
  argv: string[],
  io: Io,
): Promise<number> {
  let exitCode: number = EXIT.done;
  let session: Session | undefined;
  const action: Action = (work) =>
    async function (...args) {
      session = openSession(io, this.optsWithGlobals<GlobalFlags>());
      // Commander ends the arguments with the flags and the command.
      const { home: _home, as: _as, json: _json, ...ownFlags } = this.opts();
      exitCode = (await work(session, ...(args.with(-2, ownFlags) as typeof args))) ?? EXIT.done;
    };

  for (const option of globalOptions()) program.addOption(option);
  program
    // Or the program would take a command's text, such as "-Verify backups" or "--json", for a flag of its own.
    .enablePositionalOptions()
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({
      writeOut: (text) => io.stdout.write(text),
      writeErr: (text) => io.stderr.write(text),
      outputError: () => undefined,
    })
    .exitOverride();
  for (const addCommands of add) addCommands(program, action);
  repeatGlobalOptions(program);
  refuseMissingValues(program, argv);

  try {
    await program.parseAsync(argv, { from: "user" });
    return exitCode;
  } catch (error) {
    const parsing = error instanceof CommanderError;
    if (parsing && (error.exitCode === 0 || error.code === "commander.help"))
      return error.exitCode && EXIT.usage;
    const cause = parsing
      ? usageError(`${error.message.replace(/^error: /, "")}\nAdd --help to see the usage.`)
      : error;
    const failure = session ? reportFailure(session.board, cause) : failureOf(cause);
    if (session?.json ?? argv.includes("--json")) printJson(io, failure);
    else io.stderr.write(`Error (${failure.code}): ${clean(failure.message)}\n`);
    return failure.code === "usage" ? EXIT.usage : EXIT.failed;
  } finally {
    await session?.board.close();
  }
}
