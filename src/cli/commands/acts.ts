import { ACT_COMMANDS, asCommand, type CommandDeclaration } from "../../board/operations/commands.ts";
import { declareCommand } from "../declare-command.ts";
import { usageError } from "../../common/errors.ts";
import type { AddCommands } from "../program.ts";
import { noteUndelivered } from "../undelivered.ts";

/** The board would take a blank body for none, and amend the rest. */
function checkAmendment({
  bulletinId: _id,
  action: _action,
  note: _note,
  revision: _revision,
  ...changes
}: Record<string, unknown>): void {
  if (String(changes.body).trim() === "")
    throw usageError("The new body is blank. Give the whole of it, or leave the flag out.");
  if (Object.keys(changes).length === 0)
    throw usageError(
      "Give a new --topic, --body, --option or --file, or --remove-options or --remove-attachments.",
    );
}

const QUEUE_NOTHING = new Set(["pause", "erase", "remember", "forget"]);

/** Adds commands that call their operation and print its message. */
export const addPlainCommands =
  (declarations: Record<string, CommandDeclaration>): AddCommands =>
  (program, action) => {
    for (const [name, declaration] of Object.entries(declarations)) {
      const { command, read } = declareCommand(program, name, declaration);
      command.action(
        action(async (session) => {
          const args = await read(session.io);
          if (name === "amend") checkAmendment(args);
          if (name === "contest" || name === "fulfill")
            await (await import("../act-and-wake.ts")).actAndWake(session, args);
          else session.print(await session.call(declaration.operation, args));
          if (!QUEUE_NOTHING.has(name)) await noteUndelivered(session);
        }),
      );
    }
  };

// Erasing cannot be undone, so it is not among the commands that chat also takes.
export const addActs = addPlainCommands({ ...ACT_COMMANDS, erase: asCommand("erase") });

export const addAnswers = addPlainCommands({
  respond: {
    ...asCommand("respond"),
    description: "Answer in the discussion round (needs --as).",
    unguarded: true,
  },
  critique: {
    ...asCommand("critique"),
    description: "Answer in the critique round (needs --as).",
    unguarded: true,
  },
});
