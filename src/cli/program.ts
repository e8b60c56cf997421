import { type Command, CommanderError, Option } from "commander";
import { failureOf, reportFailure } from "../board/call.ts";
import { BulletinError, usageError } from "../common/errors.ts";
import { clean, type Io } from "../common/terminal.ts";
import { type GlobalFlags, openSession, printJson, type Session } from "./session.ts";

// A shell variable that is unset leaves a flag with a blank value or, unquoted, with the next flag for one.

const FILTERS = ["status", "protocol", "resolution", "agent", "since", "until"];
const ANSWER = ["position", "response", "reservations", "choice", "revision"];
const POST = ["topic", "body", "id", "parent", "timeout", "round-timeout", "closed-notify"];

/**
 * Where a blank is left to the command: it means "none" and changes neither who decides nor who may read,
 * or it is refused there in better words.
 */
const MAY_BE_BLANK: Record<string, string[]> = {
  "*": ["as", "for", "note", "reason", "limit", "cursor"],
  post: POST,
  "bulletin-post": POST,
  respond: ANSWER,
  critique: ANSWER,
  rule: ["choice", "revision"],
  accept: ["revision"],
  list: [...FILTERS, "search"],
  stats: FILTERS,
  serve: ["allow-host"],
  init: ["channel", "escalation-channel", "token-name", "operators"],
};

const mayBeBlank = (command: Command, option: Option): boolean =>
  ["*", command.name()].some((name) => MAY_BE_BLANK[name]?.includes(option.name()));

const refuse = (fault: string, remedy = ""): never => {
  throw new BulletinError("usage", `${fault} Is a shell variable unset? ${remedy}`.trim());
};

function isFlag(command: Command, option: Option, value: string): boolean {
  const [name] = value.split("=", 1);
  // Posting a body such as "--json" is promised to work. The command's own flags include those of the gate.
  if (command.name() === "post" && option.name() === "body")
    return command.options.some(({ long, hidden }) => long === name && !hidden);
  return name === "--help" || name === "-h" || command.options.some(({ long }) => long === name);
}

/** Makes `command`, and each below it, refuse a value that went missing on the way. */
function refuseMissingValues(command: Command, argv: string[]): void {
  for (const option of command.options.filter(({ required }) => required)) {
    const { long } = option;
    command.on(`option:${option.name()}`, (value: string) => {
      if (value.trim() === "" && !mayBeBlank(command, option))
        refuse(`${long} is blank.`, "Give it a value, or leave the flag out.");
      const follows = argv.some((word, at) => word === long && argv[at + 1] === value);
      if (follows && isFlag(command, option, value))
        refuse(`${long} has no value: ${value} is a flag.`, `If that is the value, write ${long}=${value}.`);
    });
  }
  command.hook("preAction", (_, acting) => {
    if (acting !== command) return;
    const blank = command.registeredArguments.find(
      ({ variadic }, at) => !variadic && command.args[at]?.trim() === "",
    );
    if (blank) refuse(`The argument <${blank.name()}> is blank.`);
  });
  for (const each of command.commands) refuseMissingValues(each, argv);
}

export const EXIT = { done: 0, failed: 1, usage: 2, notApproved: 3, stillOpen: 4 } as const;

/** Makes a commander action of `work`, which gets the positional arguments, then the flags, and may give an exit code. */
export type Action = <Args extends unknown[]>(
  work: (session: Session, ...args: Args) => Promise<number | void>,
) => (this: Command, ...args: Args) => Promise<void>;

/** Adds commands to the program. Whatever is slow to load belongs in a dynamic import inside the action. */
export type AddCommands = (program: Command, action: Action) => void;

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
