import type { AskFlags } from "../ask/ask.ts";
import { CHOICE_FLAG, GATE_HELP } from "../gate.ts";
import type { AddCommands } from "../program.ts";
import { collect } from "../read-text.ts";

const EXAMPLE = `

Example:
  bulletin ask "Is this safe to merge?" --diff main --with claude,codex,ollama/qwen3`;

export const addAsk: AddCommands = (program, action) => {
  program
    .command("ask")
    .summary("get a review from models and coding assistants")
    .description("Post a review, wake its seats from this process, and print the outcome.")
    .argument("[question]", "what to ask")
    .argument("[-]", "attach standard input")
    .option(
      "--with <seats>",
      "agents, groups, assistants or PROVIDER/NAME (default: the group panel)",
      collect,
    )
    .option("--file <path>", "attach a text file; repeat it for more", collect)
    .option("--diff [ref]", "attach the changes since this branch left ref (default: the uncommitted ones)")
    .option("--exclude <path>", "leave this out of the diff, counted from the top of the repository", collect)
    .option("--option <text>", "an alternative to choose among; give 2 to 10", collect)
    .option(...CHOICE_FLAG)
    .option("--protocol <protocol>", "how the answers are counted (default: review)")
    .option("--id <id>", "an id of your own choosing")
    .option("--for <duration>", "wait until it closes, for this long at most")
    .option("--again <id>", "amend that bulletin with the material as it is now")
    .option("--note <text>", "with --again, tell the seats what you changed")
    .addHelpText("after", `${GATE_HELP}${EXAMPLE}`)
    .action(
      action(async (session, first: string | undefined, second: string | undefined, flags: AskFlags) => {
        const { ask } = await import("../ask/ask.ts");
        return ask(
          session,
          [first, second].filter((word) => word !== undefined),
          flags,
        );
      }),
    );
};
