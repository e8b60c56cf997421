import { inline } from "../../account/phrases.ts";
import { matchGuards } from "../../guards/match.ts";
import type { AddCommands } from "../program.ts";
import { oneLine } from "../render/words.ts";

export const addGuards: AddCommands = (program, action) => {
  program
    .command("guards")
    .description("check the guards, which hold risky tool calls")
    .command("test")
    .description("say which guards would hold a call; it posts nothing")
    .argument("<tool>", "the tool's name, such as exec or Bash")
    .argument("[text]", "the text of its argument, in quotes", "")
    .action(
      action(async (session, tool: string, text: string) => {
        const { guards } = session.board.settings();
        const { actor } = session.caller;
        const agentId = actor.kind === "agent" ? actor.id : null;
        const holding = matchGuards(guards, { agentId, tool, args: text });
        const lines = holding.map(
          ({ name, agents, subscribers }) =>
            `The guard ${inline(name)} would hold this call${agents && !agentId ? ` from ${agents.join(", ")}` : ""}, ` +
            `and ask ${subscribers.join(", ") || "nobody"}.`,
        );
        const none = guards.length === 0 ? "No guard is set." : "No guard would hold this call.";
        const result = {
          status: "ok",
          message: lines.join("\n") || none,
          held: holding.length > 0,
          guards: holding.map(({ name }) => name),
        };
        session.print(result, ({ message }) => message.split("\n").map(oneLine).join("\n"));
      }),
    );
};
