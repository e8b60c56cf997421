import type { Board } from "../../board/board.ts";
import { call, type OperationName } from "../../board/call.ts";
import { BulletinError } from "../../common/errors.ts";
import type { Ok } from "../session.ts";

/** Acts as the agent `id`, or as a human if that is "operator". */
export async function useTool<Name extends OperationName>(
  board: Board,
  id: string,
  name: Name,
  args: object,
): Promise<Ok<Name>> {
  const result = await call(board, name, args, {
    actor: { kind: id === "operator" ? "operator" : "agent", id },
  });
  if (result.status === "error") throw new BulletinError(result.code, result.message);
  return result as Ok<Name>;
}
