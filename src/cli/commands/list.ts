import { quoteUnreadable } from "../../account/quotes.ts";
import { asCommand } from "../../board/operations/commands.ts";
import { cleanAll } from "../../common/terminal.ts";
import { declareAccess, declareCommand } from "../declare-command.ts";
import { readFullBulletin } from "../../gate/client.ts";
import type { AddCommands } from "../program.ts";
import { renderBulletin } from "../render/bulletin.ts";
import { renderDirectory, renderListing } from "../render/listing.ts";

export const addList: AddCommands = (program, action) => {
  const { command, read } = declareCommand(program, "list", { ...asCommand("list"), unguarded: true });
  command
    .summary("list or search bulletins")
    .description(
      "List bulletins. With no flags: an account of the time since yesterday, and then the open ones, those that need you first; with --as, what that agent owes.",
    )
    .action(
      action(async (session) => {
        const result = await session.call("list", await read(session.io));
        // An agent's agenda can hold notices, which are shown only this once.
        const agenda = session.caller.actor.kind === "agent" && result.content !== undefined;
        session.print(result, agenda ? ({ content = "" }) => content : renderListing);
      }),
    );

  declareAccess(program.command("show <id>"), "read", { unguarded: true })
    .description("show a bulletin in full, with its outcome")
    .option("--attachments", "print the text of its attachments too")
    .action(
      action(async (session, id: string, { attachments }: { attachments?: boolean }) => {
        const result = await readFullBulletin(session, id, attachments);
        const [bulletin] = result.bulletins;
        const showsWakes = session.caller.actor.kind === "operator" && !session.json;
        const timeline = showsWakes ? await session.attempt("timeline", { bulletinId: bulletin.id }) : null;
        // On a remote board the token says who is asking, so an agent is known only by this refusal.
        const wakes = timeline?.status === "ok" ? timeline.wakes : [];
        session.print(result, ({ bulletins }, paint) =>
          renderBulletin(bulletins[0], paint, quoteUnreadable(cleanAll(wakes), bulletin.revision)),
        );
      }),
    );

  declareAccess(program.command("agents"), "read")
    .description("list the agents and groups that you can ask, with what each agent is for")
    .option("--board <name>", "only those who may see this board")
    .action(
      action(async (session, { board }: { board?: string }) => {
        session.print(await session.call("list", { agents: true, board }), renderDirectory);
      }),
    );
};
