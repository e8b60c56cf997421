import type { Readable, Writable } from "node:stream";
import { type AddCommands, usageError } from "../program.ts";

export const addMcp: AddCommands = (program, action) => {
  program
    .command("mcp")
    .description("give an MCP client the tools over standard input and output; needs --as")
    .action(
      action(async ({ caller, attempt, io, note }) => {
        if (caller.actor.kind !== "agent" || caller.postAndReadOnly)
          throw usageError("Say which agent the client is: bulletin mcp --as AGENT.");
        const { serveOverStdio } = await import("../../mcp/stdio.ts");
        await serveOverStdio(
          (name, args, signal) => attempt(name, args, signal),
          io.stdin as Readable,
          io.stdout as Writable,
          note,
        );
      }),
    );
};
