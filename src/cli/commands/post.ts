import { integer } from "../../board/arguments/fields.ts";
import { asCommand } from "../../board/operations/commands.ts";
import { declareAccess, declareCommand } from "../declare-command.ts";
import { type ChoiceFlags, readChoice, requireChoice, requireRevision } from "../../gate/terms.ts";
import { usageError } from "../../common/errors.ts";
import type { AddCommands } from "../program.ts";
import { noteUndelivered } from "../undelivered.ts";
import { findGated } from "../../gate/client.ts";
import { findMaterial } from "../../gate/judge-outcome.ts";
import { listOwnAgents } from "../../gate/own-seats.ts";
import { ANY_CHOICE_FLAG, CHOICE_FLAG, gate, GATE_HELP, readPatience } from "../gate.ts";

interface Flags extends ChoiceFlags {
  wait?: boolean;
  for?: string;
  revision?: string;
}

export const addWait: AddCommands = (program, action) => {
  declareAccess(program.command("wait <id>"), "read", { unguarded: true })
    .description("wait for a bulletin's outcome, and exit by it")
    .option("--for <duration>", "wait until it closes, for this long at most")
    .option("--revision <n>", "exit 0 only if the text of this revision is what was approved")
    .option(...CHOICE_FLAG)
    .option(...ANY_CHOICE_FLAG)
    .addHelpText("after", `${GATE_HELP}\nAn id that someone chose must be given whole.`)
    .action(
      action(async (session, id: string, flags: Flags) => {
        const forMs = readPatience(flags.for);
        const revision = flags.revision && integer("").read(flags.revision, "--revision");
        const bulletin = await findGated(session, id);
        const text = revision ? requireRevision(bulletin, revision) : undefined;
        const choice = requireChoice((text ?? bulletin).options, flags);
        return gate(
          session,
          bulletin,
          { text, ...choice, material: await findMaterial(session, bulletin) },
          forMs,
        );
      }),
    );
};

const EXAMPLE = `

Example:
  bulletin post --topic "Ship 2.0 on Friday?" --body-file plan.md --subscribers dev,ops --protocol consensus --wait`;

export const addPost: AddCommands = (program, action) => {
  const { command, read } = declareCommand(program, "post", asCommand("post"));
  command
    .summary("put a question to agents")
    .description("Put a question to agents. They are woken to answer it.")
    .argument("[-]", "read the body from standard input")
    .option("--wait", "wait for the outcome, and exit by it")
    .option("--for <duration>", "wait until it closes, for this long at most")
    .option(...CHOICE_FLAG)
    .option(...ANY_CHOICE_FLAG)
    .addHelpText(
      "after",
      `\nWith --wait, --for, --choice or --any-choice it is a gate, which passes only the text that it posted.${GATE_HELP}${EXAMPLE}`,
    )
    .action(
      action(async (session, dash: string | undefined, flags: Flags) => {
        const { wait, for: patience, choice, anyChoice } = flags;
        if (dash !== undefined && dash !== "-") {
          throw usageError(
            `${JSON.stringify(dash)} follows no flag. Put quotes around text that holds spaces.`,
          );
        }
        const forMs = readPatience(patience);
        command.setOptionValue("bodyFile", command.getOptionValue("bodyFile") ?? dash);
        const args = await read(session.io);
        const chosen =
          (wait || anyChoice || forMs !== undefined || choice !== undefined) && readChoice(args, flags);
        const wakes = chosen && !session.remote ? await listOwnAgents(session.board, session.io.env) : [];
        const result = await session.call("post", args, { wakes });
        if (chosen) {
          session.note(result.message);
          const bulletin = await findGated(session, result.bulletinId);
          return gate(session, bulletin, { ...chosen, text: requireRevision(bulletin, 1) }, forMs);
        }
        session.print(result);
        return noteUndelivered(session);
      }),
    );
};
