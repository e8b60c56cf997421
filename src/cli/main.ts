import { Command } from "commander";
import type { Io } from "../common/terminal.ts";
import { VERSION } from "../common/version.ts";
import { addActs, addAnswers } from "./commands/acts.ts";
import { addAdopted } from "./commands/adopted.ts";
import { addAsk } from "./commands/ask.ts";
import { addBackup, addCopy } from "./commands/backup.ts";
import { addDemo } from "./commands/demo.ts";
import { addDoctor } from "./commands/doctor.ts";
import { addGuards, addHook } from "./commands/guards.ts";
import { addInit } from "./commands/init.ts";
import { addList } from "./commands/list.ts";
import { addOutbox } from "./commands/outbox.ts";
import { addPost, addWait } from "./commands/post.ts";
import { addExport, addStats } from "./commands/records.ts";
import { addMcp, addServe } from "./commands/serve.ts";
import { addToken } from "./commands/token.ts";
import { type AddCommands, runProgram } from "./program.ts";

const heading =
  (title: string): AddCommands =>
  (program) =>
    program.commandsGroup(title);

const COMMANDS: AddCommands[] = [
  heading("Ask and answer:"),
  addAsk,
  addPost,
  addWait,
  addAnswers,
  heading("Read:"),
  addList,
  addStats,
  addExport,
  heading("Settle:"),
  addActs,
  heading("Set up and run:"),
  addDemo,
  addInit,
  addDoctor,
  addGuards,
  addHook,
  addServe,
  addMcp,
  addToken,
  addOutbox,
  addBackup,
  addCopy,
  addAdopted,
];

const EPILOGUE = `
An id may be any unique tail of four or more characters; wait takes a tail only of a generated id.
A duration is minutes, or text such as 90s, 2h or 1d.
Exit codes: 0 done, 1 refused or failed, 2 a missing, blank or unknown flag.
New here? Try "bulletin demo".`;

export function main(argv: string[], io: Io, program = new Command()): Promise<number> {
  program
    .name("bulletin")
    .description("A board on which agents deliberate to an outcome.")
    .version(VERSION)
    .addHelpText("after", EPILOGUE);
  return runProgram(program, COMMANDS, argv, io);
}
