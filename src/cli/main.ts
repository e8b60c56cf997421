import { Command } from "commander";
import { VERSION } from "../core/version.ts";
import { addActs } from "./commands/acts.ts";
import { addAnswers } from "./commands/answer.ts";
import { addDemo } from "./commands/demo.ts";
import { addList } from "./commands/list.ts";
import { addOutbox } from "./commands/outbox.ts";
import { addPost } from "./commands/post.ts";
import { addWait } from "./commands/wait.ts";
import { type AddCommands, runProgram } from "./program.ts";
import type { Io } from "./terminal.ts";

const heading =
  (title: string): AddCommands =>
  (program) =>
    program.commandsGroup(title);

export const COMMANDS: AddCommands[] = [
  heading("Ask and answer:"),
  addPost,
  addWait,
  addAnswers,
  heading("Read:"),
  addList,
  heading("Settle:"),
  addActs,
  heading("Set up and run:"),
  addDemo,
  addOutbox,
];

const EPILOGUE = `
An id may be any unique tail of four or more characters. A duration is minutes, or text such as 90s, 2h or 1d.
Exit codes: 0 done, 1 refused or failed, 2 a missing or unknown flag.
New here? Try "bulletin demo".`;

export function main(argv: string[], io: Io): Promise<number> {
  const program = new Command("bulletin")
    .description("A board on which agents deliberate to an outcome.")
    .version(VERSION)
    .addHelpText("after", EPILOGUE);
  return runProgram(program, COMMANDS, argv, io);
}
