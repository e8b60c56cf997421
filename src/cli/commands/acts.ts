import type { OperationName } from "../../board/call.ts";
import { type AddCommands, usageError } from "../program.ts";
import { collect, readText } from "../read-text.ts";
import type { Session } from "../session.ts";
import { noteUndelivered } from "../undelivered.ts";

const REVISION = ["--revision <n>", "the revision that you read; needed once it is amended"] as const;

interface AmendFlags {
  topic?: string;
  body?: string;
  bodyFile?: string;
  option?: string[];
}

async function perform(session: Session, name: OperationName, args: object): Promise<void> {
  session.print(await session.call(name, args));
  await noteUndelivered(session);
}

async function amend(session: Session, bulletinId: string, { body, bodyFile, option, ...rest }: AmendFlags) {
  const text = await readText("body", body, bodyFile, session.io);
  if (text?.trim() === "")
    throw usageError("The new body is blank. Give the whole of it, or leave the flag out.");
  if ((text ?? option ?? rest.topic) === undefined)
    throw usageError("Give a new --topic, --body or --option.");
  await perform(session, "update", { ...rest, bulletinId, action: "amend", body: text, options: option });
}

export const addActs: AddCommands = (program, action) => {
  const update = (name: string) =>
    action((session, bulletinId: string, flags: object) =>
      perform(session, "update", { ...flags, bulletinId, action: name }),
    );

  program
    .command("rule")
    .description("settle an open bulletin by your own decision")
    .argument("<id>")
    .argument("<verdict>", "approve or reject")
    .requiredOption("--reason <text>", "why; the poster is told, and the record keeps it")
    .option("--with-conditions", "take the standing reservations as conditions")
    .option("--choice <option>", "the option that you approve, if it has options")
    .option(...REVISION)
    .action(
      action((session, bulletinId: string, verdict: string, flags: object) =>
        perform(session, "rule", { ...flags, bulletinId, verdict }),
      ),
    );
  program
    .command("amend <id>")
    .description("change the text, and start the round afresh")
    .option("--topic <text>", "the new topic")
    .option("--body <text>", "the whole new body")
    .option("--body-file <file>", "read it from a file, or - for standard input")
    .option("--option <text>", "the new options; give 2 to 10", collect)
    .option("--note <text>", "why it changed")
    .action(action(amend));
  program
    .command("accept <id>")
    .description("take the reservations as conditions, and close")
    .option(...REVISION)
    .action(update("accept"));
  program
    .command("fulfill <id> <condition>")
    .description("mark a condition as met")
    .requiredOption("--note <text>", "how it was met")
    .action(
      action((session, bulletinId: string, conditionId: string, flags: object) =>
        perform(session, "update", { ...flags, bulletinId, conditionId, action: "fulfill" }),
      ),
    );
  program
    .command("withdraw <id>")
    .description("close it without a decision")
    .option("--note <text>", "why")
    .action(update("withdraw"));
  program
    .command("retry <id>")
    .description("reopen the round, and wake the silent afresh")
    .action(action((session, bulletinId: string) => perform(session, "retry", { bulletinId })));
  program
    .command("subscribe <id> <names...>")
    .description("add agents or groups to the roster")
    .action(
      action((session, bulletinId: string, subscribers: string[]) =>
        perform(session, "update", { bulletinId, subscribers, action: "subscribe" }),
      ),
    );
  program
    .command("unsubscribe <id> <names...>")
    .description("take agents or groups off the roster")
    .action(
      action((session, bulletinId: string, subscribers: string[]) =>
        perform(session, "unsubscribe", { bulletinId, subscribers }),
      ),
    );
  program
    .command("pause")
    .description("hold every wake; deadlines keep running")
    .action(action(async (session) => session.print(await session.call("pause", {}))));
  program
    .command("resume")
    .description("send wakes again")
    .action(action((session) => perform(session, "resume", {})));
};
