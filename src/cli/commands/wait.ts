import { gate, GATE_HELP, readPatience } from "../gate.ts";
import type { AddCommands } from "../program.ts";

export const addWait: AddCommands = (program, action) => {
  program
    .command("wait <id>")
    .description("wait for a bulletin's outcome, and exit by it")
    .option("--for <duration>", "wait until it closes, for this long at most")
    .addHelpText("after", GATE_HELP)
    .action(
      action((session, id: string, flags: { for?: string }) => gate(session, id, readPatience(flags.for))),
    );
};
