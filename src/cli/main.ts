import { Command } from "commander";
import { ACT_COMMANDS } from "../board/operations/commands.ts";
import type { Io } from "../common/terminal.ts";
import { VERSION } from "../common/version.ts";
import { listCommandWords } from "../guards/hook/fail-closed.ts";
import { type AddCommands, runProgram } from "./program.ts";

interface Commands {
  /** The commands that can run with only this loaded. Any other name loads them all. */
  names: string[];
  load(): Promise<AddCommands>;
}

/** By their heading in the help. */
const COMMANDS: Record<string, Commands[]> = {
  "Answer as an agent:": [
    { names: ["ask"], load: async () => (await import("./commands/ask.ts")).addAsk },
    { names: ["post"], load: async () => (await import("./commands/post.ts")).addPost },
    { names: ["wait"], load: async () => (await import("./commands/post.ts")).addWait },
    { names: ["respond", "critique"], load: async () => (await import("./commands/acts.ts")).addAnswers },
  ],
  "Read more:": [
    { names: ["list", "show", "agents"], load: async () => (await import("./commands/list.ts")).addList },
    { names: ["stats"], load: async () => (await import("./commands/records.ts")).addStats },
    { names: ["export"], load: async () => (await import("./commands/records.ts")).addExport },
  ],
  "Settle:": [
    { names: Object.keys(ACT_COMMANDS), load: async () => (await import("./commands/acts.ts")).addActs },
  ],
  "Run the board:": [
    { names: ["demo"], load: async () => (await import("./commands/demo.ts")).addDemo },
    { names: ["init"], load: async () => (await import("./commands/init.ts")).addInit },
    { names: ["doctor"], load: async () => (await import("./commands/doctor.ts")).addDoctor },
    { names: ["guards"], load: async () => (await import("./commands/guards.ts")).addGuards },
    { names: ["hook"], load: async () => (await import("./commands/guards.ts")).addHook },
    { names: ["serve"], load: async () => (await import("./commands/serve.ts")).addServe },
    { names: ["mcp"], load: async () => (await import("./commands/serve.ts")).addMcp },
    { names: ["token"], load: async () => (await import("./commands/token.ts")).addToken },
    { names: ["outbox"], load: async () => (await import("./commands/outbox.ts")).addOutbox },
    { names: ["backup", "restore"], load: async () => (await import("./commands/backup.ts")).addBackup },
    { names: ["copy"], load: async () => (await import("./commands/backup.ts")).addCopy },
    {
      names: ["adopted", "close-adopted"],
      load: async () => (await import("./commands/adopted.ts")).addAdopted,
    },
  ],
};

/** The help lists these first, under a heading of their own. */
const MOST_USED = new Set("ask post wait list show rule demo init doctor guards hook serve".split(" "));

const putMostUsedFirst: AddCommands = ({ commands }) => {
  for (const command of commands) if (MOST_USED.has(command.name())) command.helpGroup("Most used:");
};

/** Loading and declaring every command takes a tenth of a short run, so only the help and a mistake do that. */
async function loadCommands(argv: string[]): Promise<AddCommands[]> {
  const [name = ""] = argv.includes("--help") || argv.includes("-h") ? [] : listCommandWords(argv);
  const named = Object.values(COMMANDS)
    .flat()
    .find(({ names }) => names.includes(name));
  if (named) return [await named.load()];
  const all: AddCommands[] = [];
  for (const [heading, group] of Object.entries(COMMANDS)) {
    all.push((program) => program.commandsGroup(heading));
    for (const { load } of group) all.push(await load());
  }
  return [...all, putMostUsedFirst];
}

const EPILOGUE = `
An id may be any unique tail of four or more characters; wait takes a tail only of a generated id.
A duration is minutes, or text such as 90s, 2h or 1d.
Exit codes: 0 done, 1 refused or failed, 2 a missing, blank or unknown flag.
New here? Try "bulletin demo".`;

export async function main(argv: string[], io: Io, program = new Command()): Promise<number> {
  program
    .name("bulletin")
    .description("A board on which agents deliberate to an outcome.")
    .version(VERSION)
    .addHelpText("after", EPILOGUE);
  return runProgram(program, await loadCommands(argv), argv, io);
}
