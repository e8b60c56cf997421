import type { Actor } from "../core/bulletin.ts";
import type { Masking } from "../masking/mask.ts";
import { encodeActor } from "../store/actors.ts";
import { loadBoardKey } from "../store/marks.ts";
import type { Tx } from "../store/store.ts";
import type { Fields } from "./arguments/arguments.ts";
import type { Display } from "./arguments/fields.ts";
import { type Board, listSecrets } from "./board.ts";

// The door through which text enters the board. Call these outside any transaction, or give `maskingFor` the one in hand.

/**
 * Each author has a key of its own. With one for all, a reader could post a guess and compare the two masks.
 * `author` is null for the board's own reports.
 */
export const maskingFor = (
  board: Board,
  author: Actor | null,
  known: readonly string[] = [],
  tx?: Tx,
): Masking => ({
  known: [...listSecrets(board), ...known],
  loadKey: async () =>
    `${await (tx ? loadBoardKey(tx) : board.store.read(loadBoardKey))} ${author ? encodeActor(author) : ""}`,
});

/** Masks the secrets in a text, or in every text of a JSON value. With none to mask, it gives `value` itself. */
export const maskSecrets = async <Value>(value: Value, masking: Masking): Promise<Value> =>
  (await import("../masking/mask.ts")).mask(value, masking);

/** These name something that is on the board already, and a mask would only lose it. */
const NAMING: (Display["input"] | undefined)[] = ["word", "names", "duration", "switch"];

/** Masks every argument that could be stored as text. With no secret among them, it gives `args` itself. */
export async function maskArguments<Args extends object>(
  fields: Fields,
  args: Args,
  masking: Masking,
): Promise<Args> {
  const texts = Object.fromEntries(
    Object.entries(args).filter(([name]) => !NAMING.includes(fields[name]?.input)),
  );
  const masked = await maskSecrets(texts, masking);
  return masked === texts ? args : { ...args, ...masked };
}

/** Tells the author, who may have meant others to read the value. */
export const noteMasking = <Result extends { message: string }>(result: Result): Result => ({
  ...result,
  message: `${result.message}\n\nWhat looked like a secret was masked before it was stored.`,
});
