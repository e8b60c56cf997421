import { withFilters } from "../filter-flags.ts";
import type { AddCommands } from "../program.ts";
import { renderStatistics } from "../render/statistics.ts";

export const addStats: AddCommands = (program, action) => {
  withFilters(program.command("stats"))
    .description("show outcomes, what they cost, and how each agent answers")
    .action(
      action(async (session, flags: object) =>
        session.print(await session.call("stats", flags), renderStatistics),
      ),
    );
};
