import { asCommand } from "../../board/operations/commands.ts";
import { declareCommand } from "../declare-command.ts";
import type { AddCommands } from "../program.ts";
import { renderStatistics } from "../render/statistics.ts";

export const addStats: AddCommands = (program, action) => {
  const { command, read } = declareCommand(program, "stats", asCommand("stats"));
  command.action(
    action(async (session) =>
      session.print(await session.call("stats", await read(session.io)), renderStatistics),
    ),
  );
};
