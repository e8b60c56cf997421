import { join } from "node:path";
import type { Board, Caller } from "../board/board.ts";
import { call, type OperationName, type ResultFor } from "../board/call.ts";
import { createBoard } from "../board/create-board.ts";
import type { Failure } from "../board/operation.ts";
import { resolveHome, resolveStateDir } from "../config/home.ts";
import { hostAgentIds } from "../config/host-config.ts";
import { BulletinError } from "../core/errors.ts";
import { callerFrom } from "./identity.ts";
import { clean, cleanAll, type Io, type Paint, paintFor } from "./terminal.ts";

export interface GlobalFlags {
  home?: string;
  as?: string;
  json?: boolean;
}

export type Ok<Name extends OperationName> = Exclude<ResultFor<Name>, Failure>;

/** One run of the command line. */
export interface Session {
  io: Io;
  json: boolean;
  caller: Caller;
  /** The local mailroom. */
  board: Board;
  paint: Paint;
  /** Runs an operation as the caller. A refusal is thrown, and ends the command with exit code 1. */
  call<Name extends OperationName>(name: Name, args: object): Promise<Ok<Name>>;
  /** Prints the result as JSON, or as `render` gives it; its `message` by default. */
  print<Result extends { message: string }>(
    result: Result,
    render?: (result: Result, paint: Paint) => string,
  ): void;
  /** A remark for the person, on standard error. */
  note(text: string): void;
  /** Refuses an agent, for a command that is no operation and so is not checked by `call`. */
  requireOperator(what: string): void;
}

export const printJson = ({ stdout }: Io, result: object): void =>
  void stdout.write(`${clean(JSON.stringify(result, null, 2))}\n`);

export function openSession(io: Io, flags: GlobalFlags): Session {
  const { env } = io;
  const caller = callerFrom(flags.as, env);
  const home = resolveHome(flags.home, env);
  const stateDir = resolveStateDir(env);
  const note = (text: string): void => void io.stderr.write(`${clean(text)}\n`);
  // A mailroom somewhere else is not this host's, and neither are its agents.
  const hostAgents = (): string[] => (home === join(stateDir, "mailroom") ? hostAgentIds(stateDir, env) : []);
  const board = createBoard({ home, env, stateDir, hostAgents, onProblem: note });
  const paint = paintFor(io);
  const json = flags.json ?? false;
  let warned = false;

  return {
    io,
    json,
    caller,
    board,
    paint,
    note,
    async call(name, args) {
      const result = await call(board, name, args, caller);
      if (result.status === "error" && result.code === "invalid_settings")
        throw new BulletinError(result.code, result.message);
      if (!warned) for (const warning of board.settings().warnings) note(`Warning: ${warning}`);
      warned = true;
      if (result.status === "error") throw new BulletinError(result.code, result.message);
      return result as Ok<typeof name>;
    },
    print(result, render = ({ message }) => message) {
      if (json) printJson(io, result);
      else io.stdout.write(`${render(cleanAll(result), paint)}\n`);
    },
    requireOperator(what) {
      if (caller.actor.kind === "operator") return;
      throw new BulletinError("forbidden", `Only an operator (a human) may ${what}. Ask one, and say why.`);
    },
  };
}
