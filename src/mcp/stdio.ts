import type { Readable, Writable } from "node:stream";
import { serveStdio, StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { createMcpServer, type Invoke } from "./server.ts";

/** Serves one client, until it closes our input. */
export async function serveOverStdio(
  invoke: Invoke,
  input: Readable,
  output: Writable,
  warn: (message: string) => void,
): Promise<void> {
  const transport = new StdioServerTransport(input, output);
  serveStdio(() => createMcpServer(invoke), { transport, onerror: ({ message }) => warn(message) });
  const { onclose } = transport;
  await new Promise<void>((resolve) => {
    // oxlint-disable-next-line unicorn/prefer-add-event-listener -- a transport is no event target
    transport.onclose = () => {
      onclose?.();
      resolve();
    };
  });
}
