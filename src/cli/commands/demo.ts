import type { AddCommands } from "../program.ts";

export const addDemo: AddCommands = (program, action) => {
  program
    .command("demo")
    .description("watch scripted agents deliberate, in a temporary mailroom")
    .action(
      action(async (session) => {
        const { runDemo } = await import("../demo/run-demo.ts");
        await runDemo(session);
      }),
    );
};
