import { redact } from "../config/redact.ts";
import { BulletinError, messageOf } from "../common/errors.ts";
import { yieldBeforeOperation } from "../store/event-loop.ts";
import { type Board, type Caller, listSecrets } from "./board.ts";
import type { Failure, Operation, Result } from "./operation.ts";
import { operations } from "./operations/index.ts";
import { settleOverdue } from "./change/settle.ts";

export type OperationName = keyof typeof operations;
export type ResultFor<Name extends OperationName> = Result<
  Awaited<ReturnType<ReturnType<(typeof operations)[Name]["prepare"]>>>
>;

export function failureOf(error: unknown, secrets: readonly string[] = []): Failure {
  const { code, message } =
    error instanceof BulletinError
      ? error
      : {
          code: "internal_error" as const,
          message: `bulletin-tools failed unexpectedly: ${messageOf(error)}. Try again; if it repeats, run "bulletin doctor".`,
        };
  return { status: "error", code, message: redact(message, secrets) };
}

/** Logs the stack of an unexpected error, and gives the result for the caller, which has none. */
export function reportFailure(board: Board, error: unknown): Failure {
  board.logUnexpected(error);
  return failureOf(error, listSecrets(board));
}

function checkAccess(name: string, { access }: Operation, { actor, postAndReadOnly }: Caller): void {
  if (access === "operator" && actor.kind !== "operator") {
    throw new BulletinError("forbidden", `Only an operator (a human) may use ${name}. Ask one, and say why.`);
  }
  if (access === "act" && postAndReadOnly) {
    throw new BulletinError(
      "forbidden",
      "From an agent's shell, this command can only post and read. Use your bulletin tools instead.",
    );
  }
}

/** Runs one operation for one caller. It never throws: every failure is an `error` result. */
export async function call<Name extends OperationName>(
  board: Board,
  name: Name,
  raw: unknown,
  caller: Caller,
): Promise<ResultFor<Name>> {
  try {
    const operation: Operation = operations[name];
    const settings = board.settings();
    checkAccess(name, operation, caller);
    const run = operation.prepare(raw);
    await yieldBeforeOperation();
    await settleOverdue(board);
    const { message, ...data } = await run({ board, caller, settings });
    return { status: "ok", message, ...data } as ResultFor<Name>;
  } catch (error) {
    return reportFailure(board, error);
  }
}
