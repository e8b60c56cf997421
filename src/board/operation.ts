import type { TObject } from "typebox";
import type { ErrorCode } from "../common/error-codes.ts";
import { type ArgumentsOf, type Fields, readArguments } from "./arguments/arguments.ts";
import type { Context } from "./board.ts";
import { maskArguments, maskingFor, noteMasking } from "./secrets.ts";

export interface Failure {
  status: "error";
  code: ErrorCode;
  message: string;
}

export type Success<Data> = { status: "ok"; message: string } & Data;
export type Result<Data = object> = Success<Data> | Failure;

interface Definition<All extends Fields, Data> {
  /** Written for a model, if it is a tool. */
  description: string;
  /** `post` and `read` are open to every caller, `act` to all but an agent's shell. */
  access: "read" | "post" | "act" | "operator";
  /** Whether it leaves the board as it is. Implied by `read`. */
  readOnly?: boolean;
  fields: All;
  /** The schema of what an `ok` result adds. Loaded on demand, since few callers need it. */
  resultSchema(): Promise<TObject>;
  run(context: Context, args: ArgumentsOf<All>): Promise<{ message: string } & Data>;
}

export interface Operation<All extends Fields = Fields, Data = object> extends Omit<
  Definition<All, Data>,
  "run"
> {
  /** Checks the arguments, and gives the work that is then left to do. That masks their secrets first. */
  prepare(raw: unknown): (context: Context) => Promise<{ message: string } & Data>;
}

export function defineOperation<All extends Fields, Data>({
  run,
  ...definition
}: Definition<All, Data>): Operation<All, Data> {
  const { fields, access, readOnly = access === "read" } = definition;
  return {
    ...definition,
    readOnly,
    prepare(raw) {
      const args = readArguments(fields, raw);
      if (readOnly) return (context) => run(context, args);
      return async (context) => {
        const { board, caller } = context;
        const masked = await maskArguments(fields, args, maskingFor(board, caller.actor, caller.secrets));
        const result = await run(context, masked);
        return masked === args ? result : noteMasking(result);
      };
    },
  };
}
