import { asCommand } from "../../board/operations/commands.ts";
import { declareCommand } from "../declare-command.ts";
import type { AddCommands } from "../program.ts";
import { renderStatistics } from "../render/statistics.ts";
import type { ExportFlags } from "../write-export.ts";

export const addStats: AddCommands = (program, action) => {
  const { command, read } = declareCommand(program, "stats", asCommand("stats"));
  command.action(
    action(async (session) =>
      session.print(await session.call("stats", await read(session.io)), renderStatistics),
    ),
  );
};

export const addExport: AddCommands = (program, action) => {
  const { command, read } = declareCommand(program, "export", asCommand("export"));
  command
    .argument("[ids...]")
    .summary("write bulletins as Markdown, JSON Lines or CSV")
    .description("Write these bulletins, or all that the filters match, oldest first, to standard output.")
    .option("--format <format>", "markdown (default), jsonl (default with --json) or csv")
    .option("--dir <folder>", "write one Markdown file for each into this folder instead")
    .action(
      action(async (session, ids: string[], { format, dir }: ExportFlags) => {
        const { writeExport } = await import("../write-export.ts");
        await writeExport(session, ids, { ...(await read(session.io)), format, dir });
      }),
    );
};
