import { duration, millisecondsOf } from "../board/fields.ts";
import type { FullBulletin } from "../board/results.ts";
import { EXIT } from "./program.ts";
import { renderBulletin } from "./render/bulletin.ts";
import { progressLine } from "./render/words.ts";
import type { Session } from "./session.ts";

/** Short enough for any proxy between here and a remote board. */
const SLICE_MS = 30_000;

export const GATE_HELP = `
It returns as soon as the bulletin no longer waits on its subscribers or, with --for, when it closes or that
time is up. Exit codes: 0 approved, 3 closed without approval (advice included), 4 still open.`;

export const readPatience = (given: string | undefined): number | undefined =>
  given === undefined ? undefined : millisecondsOf(duration("").read(given, "--for"));

export async function readFullBulletin(session: Session, bulletinId: string) {
  const result = await session.call("list", { bulletinId });
  return { ...result, bulletins: result.bulletins as [FullBulletin] };
}

/** Waits with progress on standard error, prints what `show` does, and gives the exit code. */
export async function gate(session: Session, typedId: string, forMs: number | undefined): Promise<number> {
  const endsAt = performance.now() + (forMs ?? Infinity);
  const untilClosed = forMs !== undefined;
  let [bulletin] = (await readFullBulletin(session, typedId)).bulletins;
  let shown = "";
  while (untilClosed ? bulletin.status === "open" : bulletin.waitingOn === "subscribers") {
    const leftMs = Math.ceil(Math.min(endsAt - performance.now(), SLICE_MS));
    if (leftMs <= 0) break;
    const progress = progressLine(bulletin);
    if (progress !== shown) session.note(progress);
    shown = progress;
    const args = {
      bulletinId: bulletin.id,
      afterVersion: bulletin.version,
      untilClosed,
      timeout: `${leftMs}ms`,
    };
    [bulletin] = (await session.call("wait", args)).bulletins as [FullBulletin];
  }
  const result = await readFullBulletin(session, bulletin.id);
  session.print(result, ({ bulletins }, paint) => renderBulletin(bulletins[0], paint));
  const [{ approved, status }] = result.bulletins;
  if (approved) return EXIT.done;
  return status === "closed" ? EXIT.notApproved : EXIT.stillOpen;
}
