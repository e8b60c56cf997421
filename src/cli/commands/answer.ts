import { POSITIONS } from "../../core/bulletin.ts";
import type { AddCommands } from "../program.ts";
import { requireText } from "../read-text.ts";
import { noteUndelivered } from "../undelivered.ts";

const ROUNDS = [
  ["respond", "answer in the discussion round (needs --as)"],
  ["critique", "answer in the critique round (needs --as)"],
] as const;

interface Flags {
  response?: string;
  responseFile?: string;
}

export const addAnswers: AddCommands = (program, action) => {
  for (const [name, description] of ROUNDS) {
    program
      .command(`${name} <id>`)
      .description(description)
      .option("--position <position>", `${POSITIONS.join(", ")}; required, except on an fyi`)
      .option("--response <text>", "your reasons")
      .option("--response-file <file>", "read your reasons from a file, or - for standard input")
      .option("--reservations <text>", "with partial: what must change")
      .option("--choice <option>", "the option that you are for, if it has options")
      .option("--revision <n>", "the revision that you read; needed once it is amended")
      .action(
        action(async (session, bulletinId: string, { response, responseFile, ...rest }: Flags) => {
          const text = await requireText("response", response, responseFile, session.io);
          session.print(await session.call(name, { ...rest, bulletinId, response: text }));
          await noteUndelivered(session);
        }),
      );
  }
};
