import { setMaxListeners } from "node:events";
import type { Caller } from "../board/board.ts";
import { call, type OperationName, type ResultFor } from "../board/call.ts";
import { localBoard } from "../board/open/create-board.ts";
import { operations } from "../board/operations/index.ts";
import { callerFrom } from "../board/access/identity.ts";
import { sendingAlerts } from "../service/send-alerts.ts";
import type { BoardOptions } from "./options.ts";

/** Its published types are written by scripts/published-types.mjs. */
export function openBoard(options: BoardOptions = {}) {
  const { env } = process;
  const { onProblem = (message: string) => process.emitWarning(message, "BulletinWarning") } = options;
  const first = callerFrom(options.as, env);
  const local = localBoard(options.home, env, onProblem);
  const board = options.deliver ? local : sendingAlerts(local);
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const inHand = new Set<Promise<unknown>>();
  const worker = options.deliver
    ? import("../service/run-deliveries.ts").then(({ runDeliveries }) =>
        runDeliveries(board, env, "library", onProblem),
      )
    : undefined;

  async function close(): Promise<void> {
    closing.abort();
    await Promise.all(inHand);
    await (await worker)?.stop();
    await board.close();
  }

  function actingAs(caller: Caller) {
    const run =
      <Name extends OperationName>(name: Name) =>
      (args?: object): Promise<ResultFor<Name>> => {
        const result = call(board, name, args, { ...caller, signal: closing.signal });
        inHand.add(result);
        return result.finally(() => inHand.delete(result));
      };
    return {
      post: run("post"),
      respond: run("respond"),
      critique: run("critique"),
      list: run("list"),
      update: run("update"),
      rule: run("rule"),
      wait: run("wait"),
      async call(name: string, args?: object) {
        if (Object.hasOwn(operations, name)) return { ...(await run(name as OperationName)(args)) };
        const message = `There is no such operation. They are: ${Object.keys(operations).join(", ")}.`;
        return { status: "error", code: "not_found", message };
      },
      as: (agentId?: string) => actingAs(callerFrom(agentId ?? "", env)),
      close,
    };
  }
  return actingAs(first);
}
