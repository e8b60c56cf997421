import { requireBulletin } from "../board/access/visibility.ts";
import type { Board, Caller } from "../board/board.ts";
import type { OperationName, ResultFor } from "../board/call.ts";
import type { Failure } from "../board/operation.ts";
import type { FullBulletin } from "../board/operations/results.ts";
import type { Io } from "../common/terminal.ts";
import { loadOrigin, type Origin } from "../store/origins.ts";

export type Ok<Name extends OperationName> = Exclude<ResultFor<Name>, Failure>;

/** What a process that wakes agents itself adds to a local call. */
export type Extras = Pick<Caller, "origin" | "wakes"> & { board?: Board };

/** One caller's way to a board, on this machine or on a server. */
export interface Client {
  io: Pick<Io, "env" | "stdin">;
  caller: Caller;
  /** The local mailroom. While `remote`, it refuses to be used. */
  board: Board;
  /** Whether operations go to the server at `BULLETIN_URL`. */
  remote: boolean;
  /** Runs an operation as the caller, and gives a refusal as its result. */
  attempt<Name extends OperationName>(
    name: Name,
    args: unknown,
    signal?: AbortSignal,
    extras?: Extras,
  ): Promise<ResultFor<Name>>;
  /** The same, but a refusal is thrown. */
  call<Name extends OperationName>(name: Name, args: object, extras?: Extras): Promise<Ok<Name>>;
  /** A remark for the person who is waiting. */
  note(text: string): void;
}

export async function readFullBulletin(client: Client, bulletinId: string, attachments?: boolean) {
  const result = await client.call("list", { bulletinId, attachments });
  return { ...result, bulletins: result.bulletins as [FullBulletin] };
}

/** Through `wait`, which is stricter than `list` about the tail of an id. */
export async function findGated(client: Client, bulletinId: string): Promise<FullBulletin> {
  const { bulletins } = await client.call("wait", { bulletinId, timeout: "1ms" });
  return bulletins[0] as FullBulletin;
}

/** Where `ask` put this question from, if it did. A server keeps no origin. */
export async function findOrigin({ board, remote }: Client, bulletinId: string): Promise<Origin | undefined> {
  if (remote) return undefined;
  return board.store.read(async (tx) => loadOrigin(tx, await requireBulletin(tx, bulletinId, null)));
}
