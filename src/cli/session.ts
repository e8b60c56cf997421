import { listSecrets } from "../board/board.ts";
import { call, reportFailure, type ResultFor } from "../board/call.ts";
import { localBoard } from "../board/open/create-board.ts";
import { BulletinError } from "../common/errors.ts";
import type { Client, Ok } from "../gate/client.ts";
import type { RemoteCall } from "../http/client.ts";
import { type SendingBoard, sendingAlerts } from "../service/send-alerts.ts";
import { lazyStore } from "../store/lazy-store.ts";
import { callerFrom } from "../board/access/identity.ts";
import { clean, cleanAll, type Io, type Paint, paintFor } from "../common/terminal.ts";

export interface GlobalFlags {
  home?: string;
  as?: string;
  json?: boolean;
}

export type { Ok };

/** One run of the command line. Its notes go to standard error. */
export interface Session extends Client {
  board: SendingBoard;
  io: Io;
  json: boolean;
  paint: Paint;
  /** Prints the result as JSON, or as `render` gives it; its `message` by default. */
  print<Result extends { message: string }>(
    result: Result,
    render?: (result: Result, paint: Paint) => string,
  ): void;
  /** Where to say that a settings file has broken, in place of `note`. */
  reportProblemsTo(report: (message: string) => void): void;
  /** Refuses an agent, for a command that is no operation and so is not checked by `call`. */
  requireOperator(what: string): void;
}

export const printJson = ({ stdout }: Io, result: object): void =>
  void stdout.write(`${clean(JSON.stringify(result, null, 2))}\n`);

function refuseLocalWork(): never {
  throw new BulletinError(
    "local_only",
    "This command works on the mailroom itself, and BULLETIN_URL names a server. " +
      "Run it on the server's machine, with --home or without BULLETIN_URL.",
  );
}

export function openSession(io: Io, flags: GlobalFlags): Session {
  const { env } = io;
  const caller = callerFrom(flags.as, env);
  const note = (text: string): void => void io.stderr.write(`${clean(text)}\n`);
  let onProblem = note;
  const local: SendingBoard = {
    ...sendingAlerts(localBoard(flags.home, env, (message) => onProblem(message))),
    gatherAgain: async (earlier) => {
      const { gatherAgain } = await import("../guards/evidence/gather.ts");
      const { openTranscript } = await import("../guards/evidence/talk/transcript.ts");
      return gatherAgain(local, earlier, openTranscript);
    },
  };
  const url = flags.home === undefined ? env.BULLETIN_URL?.trim() : undefined;
  // Refuse when the board is remote: this command would otherwise work on an empty local one.
  const board = url
    ? { ...local, settings: refuseLocalWork, store: lazyStore(refuseLocalWork, refuseLocalWork) }
    : local;
  const paint = paintFor(io);
  const json = flags.json ?? false;
  let server: Promise<RemoteCall> | undefined;
  let warned = false;

  const attempt: Session["attempt"] = async (name, args, signal, { board: own = board, ...facts } = {}) => {
    if (url) {
      const remote = { url, token: env.BULLETIN_TOKEN?.trim() };
      server ??= import("../http/client.ts").then(({ remoteCall }) =>
        remoteCall(remote, caller, () => listSecrets(local)),
      );
      return server.then(
        (send) => send(name, args, signal),
        (error: unknown) => reportFailure(local, error),
      ) as Promise<ResultFor<typeof name>>;
    }
    const result = await call(own, name, args, { ...caller, ...facts, signal });
    if (result.status === "error" && result.code === "invalid_settings") return result;
    if (!warned) for (const warning of board.settings().warnings) note(`Warning: ${warning}`);
    warned = true;
    return result;
  };

  return {
    io,
    json,
    caller,
    board,
    remote: Boolean(url),
    paint,
    note,
    attempt,
    async call(name, args, extras) {
      const result = await attempt(name, args, undefined, extras);
      if (result.status === "error") throw new BulletinError(result.code, result.message);
      return result as Ok<typeof name>;
    },
    print(result, render = ({ message }) => message) {
      if (json) printJson(io, result);
      else io.stdout.write(`${render(cleanAll(result), paint)}\n`);
    },
    reportProblemsTo: (report) => void (onProblem = report),
    requireOperator(what) {
      if (url) refuseLocalWork();
      if (caller.actor.kind === "operator") return;
      throw new BulletinError("forbidden", `Only an operator (a human) may ${what}. Ask one, and say why.`);
    },
  };
}
