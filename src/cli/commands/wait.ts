import { integer } from "../../board/arguments/fields.ts";
import { CHOICE_FLAG, findGated, gate, GATE_HELP, readPatience } from "../gate.ts";
import { requireChoice, requireRevision } from "../gate-terms.ts";
import type { AddCommands } from "../program.ts";

interface Flags {
  for?: string;
  revision?: string;
  choice?: string;
}

export const addWait: AddCommands = (program, action) => {
  program
    .command("wait <id>")
    .description("wait for a bulletin's outcome, and exit by it")
    .option("--for <duration>", "wait until it closes, for this long at most")
    .option("--revision <n>", "exit 0 only if the text of this revision is what was approved")
    .option(...CHOICE_FLAG)
    .addHelpText("after", `${GATE_HELP}\nAn id that someone chose must be given whole.`)
    .action(
      action(async (session, id: string, flags: Flags) => {
        const forMs = readPatience(flags.for);
        const revision = flags.revision && integer("").read(flags.revision, "--revision");
        const bulletin = await findGated(session, id);
        const text = revision ? requireRevision(bulletin, revision) : undefined;
        const choice = requireChoice((text ?? bulletin).options, flags.choice);
        return gate(session, bulletin, { text, choice }, forMs);
      }),
    );
};
