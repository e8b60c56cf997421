import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { integer } from "../../board/arguments/fields.ts";
import { interruptibly } from "../interrupt.ts";
import { usageError } from "../../common/errors.ts";
import type { AddCommands } from "../program.ts";
import { collect } from "../read-text.ts";
import type { Session } from "../session.ts";
import { declareAccess } from "../declare-command.ts";

export const addMcp: AddCommands = (program, action) => {
  declareAccess(program.command("mcp"), "act")
    .description("give an MCP client the tools over standard input and output; needs --as")
    .action(
      action(async (session) => {
        const { caller, io, note } = session;
        if (caller.actor.kind !== "agent" || caller.postAndReadOnly)
          throw usageError("Say which agent the client is: bulletin mcp --as AGENT.");
        const { serveOverStdio } = await import("../../mcp/stdio.ts");
        const { invoke, stop } = (await import("../act-and-wake.ts")).wakingInBackground(session);
        await serveOverStdio(invoke, io.stdin as Readable, io.stdout as Writable, note).finally(stop);
      }),
    );
};

interface Flags {
  port: string;
  host: string;
  allowHost?: string[];
  rateLimit?: string;
}

const LOOPBACK = /^(localhost|::1|127(\.\d+){3})$/i;

async function serve(session: Session, flags: Flags, interrupt: AbortSignal): Promise<void> {
  session.requireOperator("run the server");
  const { board, io, note } = session;
  const [{ startServer }, { jsonLog }, { runDeliveries }] = await Promise.all([
    import("../../http/server.ts"),
    import("../../http/log.ts"),
    import("../../service/run-deliveries.ts"),
  ]);
  const log = jsonLog(note);
  const warn = (message: string): void => log("warn", message);
  session.reportProblemsTo(warn);
  // Node reads a blank host as every interface, and an unset variable in a script gives one.
  const host = flags.host.trim() || "127.0.0.1";
  const server = await startServer({
    board,
    host,
    port: integer("", 65_535, 0).read(flags.port, "--port"),
    allowedHosts: flags.allowHost?.flatMap((names) => names.split(",")).map((name) => name.trim()),
    rateLimit: flags.rateLimit === undefined ? undefined : integer("").read(flags.rateLimit, "--rate-limit"),
    log,
  });
  const worker = runDeliveries(board, io.env, "serve", warn);
  const { url } = server;
  log("info", "listening", { url, host });
  for (const warning of board.settings().warnings) warn(warning);
  if (!LOOPBACK.test(host))
    warn("Other machines can connect, and tokens cross the network in clear. Put TLS in front.");
  const signInUrl = server.signInLink(session.caller.actor.id);
  const message = [
    `Dashboard: ${signInUrl}`,
    "           (this link signs in one browser, within 15 minutes)",
    `API:       ${url}/api/v1`,
    `MCP:       ${url}/mcp`,
    `Mailroom:  ${board.home}`,
  ].join("\n");
  session.print({ status: "ok", message, url, signInUrl });

  if (!interrupt.aborted) await once(interrupt, "abort");
  log("info", "stopping", { signal: interrupt.reason });
  await Promise.all([server.close(), worker.stop()]);
  log("info", "stopped");
}

export const addServe: AddCommands = (program, action) => {
  program
    .command("serve")
    .description("serve the dashboard, the HTTP API and MCP, and deliver wakes and messages")
    .option("--port <n>", "the port; 0 takes any free one", "7767")
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .option("--allow-host <name>", "a host name by which clients reach it", collect)
    .option("--rate-limit <n>", "requests a minute for each token (default: 6000)")
    .action(action((session, flags: Flags) => interruptibly((signal) => serve(session, flags, signal))));
};
