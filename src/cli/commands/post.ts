import { readArguments } from "../../board/arguments/arguments.ts";
import { post } from "../../board/operations/post.ts";
import { PROTOCOLS, DEFAULT_PROTOCOL } from "../../core/protocols/index.ts";
import { CHOICE_FLAG, findGated, gate, GATE_HELP, readPatience } from "../gate.ts";
import { requireChoice, type Terms } from "../gate-terms.ts";
import { type AddCommands, usageError } from "../program.ts";
import { collect, requireText } from "../read-text.ts";
import { noteUndelivered } from "../undelivered.ts";

interface Flags {
  body?: string;
  bodyFile?: string;
  option?: string[];
  parent?: string;
  wait?: boolean;
  for?: string;
  choice?: string;
}

/** Read as the board will read them, and before it does, so that a wrong `--choice` posts nothing. */
function readTerms(args: object, choice: string | undefined): Terms {
  const { topic, body, options = [] } = readArguments(post.fields, args);
  return { text: { topic, body, options }, choice: requireChoice(options, choice) };
}

const EXAMPLE = `

Example:
  bulletin post --topic "Ship 2.0 on Friday?" --body-file plan.md --subscribers dev,ops --protocol consensus --wait`;

export const addPost: AddCommands = (program, action) => {
  program
    .command("post")
    .summary("put a question to agents")
    .description("Put a question to agents. They are woken to answer it.")
    .argument("[-]", "read the body from standard input")
    .requiredOption("--topic <text>", "the question, in one line")
    .option("--body <text>", "the proposal, and the facts needed to judge it")
    .option("--body-file <file>", "read the body from a file, or - for standard input")
    .requiredOption(
      "--subscribers <names>",
      "agents or groups, separated by commas; * is every known agent",
      collect,
    )
    .option("--protocol <name>", `${PROTOCOLS.join(", ")} (default: ${DEFAULT_PROTOCOL})`)
    .option("--option <text>", "an alternative to choose among; give 2 to 10", collect)
    .option("--board <name>", "the board (default: general)")
    .option("--urgent", "wake busy agents too, with a short deadline")
    .option("--id <id>", "an id of your own choosing")
    .option("--parent <id>", "the bulletin that this follows from")
    .option("--round-timeout <duration>", "time for each round")
    .option("--timeout <duration>", "close it as stale if it is still open after this long")
    .option("--closed-notify <target>", "a chat channel for the outcome: channel:<id>")
    .option("--wait", "wait for the outcome, and exit by it")
    .option("--for <duration>", "wait until it closes, for this long at most")
    .option(...CHOICE_FLAG)
    .addHelpText(
      "after",
      `\nWith --wait, --for or --choice it is a gate, which passes only the text that it posted.${GATE_HELP}${EXAMPLE}`,
    )
    .action(
      action(async (session, dash: string | undefined, flags: Flags) => {
        const { body, bodyFile, option, parent, wait, for: patience, choice, ...rest } = flags;
        if (dash !== undefined && dash !== "-") {
          throw usageError(
            `${JSON.stringify(dash)} follows no flag. Put quotes around text that holds spaces.`,
          );
        }
        const forMs = readPatience(patience);
        const text = await requireText("body", body, bodyFile ?? dash, session.io);
        const args = { ...rest, body: text, options: option, parentId: parent };
        const terms = (wait || forMs !== undefined || choice !== undefined) && readTerms(args, choice);
        const result = await session.call("post", args);
        if (terms) {
          session.note(result.message);
          return gate(session, await findGated(session, result.bulletinId), terms, forMs);
        }
        session.print(result);
        return noteUndelivered(session);
      }),
    );
};
