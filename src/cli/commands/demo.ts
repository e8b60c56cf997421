import { integer } from "../../board/arguments/fields.ts";
import { interruptibly } from "../interrupt.ts";
import { usageError } from "../../common/errors.ts";
import type { AddCommands } from "../program.ts";
import { declareAccess } from "../declare-command.ts";

export const addDemo: AddCommands = (program, action) => {
  declareAccess(program.command("demo"), "read")
    .description("watch scripted agents deliberate, in a temporary mailroom")
    .option("--serve", "serve the dashboard on a sample board")
    .option("--port <n>", "the port for --serve (default: any free one)")
    .action(
      action(async (session, flags: { serve?: boolean; port?: string }) => {
        if (!flags.serve) {
          if (flags.port !== undefined) throw usageError("--port is for the dashboard. Add --serve.");
          const { runDemo } = await import("../demo/run-demo.ts");
          return runDemo(session);
        }
        const port = integer("", 65_535, 0).read(flags.port ?? "0", "--port");
        const { serveDemo } = await import("../demo/serve-demo.ts");
        return interruptibly((signal) => serveDemo(session, port, signal));
      }),
    );
};
