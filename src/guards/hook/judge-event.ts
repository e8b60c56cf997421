import type { Verdict } from "../hold-call.ts";
import { matchGuards } from "../match.ts";
import { readGuards } from "../read-guards.ts";
import type { Io } from "../../common/terminal.ts";
import type { HookProcess } from "./fail-closed.ts";
import { isTalkingToBoard } from "./own-commands.ts";
import { parseCall, readEvent, readInvocation } from "./read-invocation.ts";
import { findTampering } from "./tampering.ts";

const ALLOWED = { allowed: true } as const;

/** Decides on the tool call that an assistant reports on standard input. Only a held call loads the board. */
export async function judgeEvent(argv: string[], io: Io, hook: HookProcess): Promise<Verdict> {
  const { env } = io;
  const invocation = readInvocation(argv, env);
  hook.endBy(invocation.timeoutMs - 1000);
  // Read even when it is not needed, since an assistant may count a closed pipe as a failure.
  const event = await readEvent(io);
  // A seat can only read, and holding its calls would leave a review waiting on itself.
  if (env.BULLETIN_SEAT) return ALLOWED;
  const guards = readGuards(invocation.home, env);
  if (guards.length === 0) return ALLOWED;

  const call = parseCall(event, invocation, env);
  const tampering = findTampering(call, invocation.home, env);
  if (tampering) return { allowed: false, reason: `This call did not run. ${tampering}` };
  if (matchGuards(guards, call).length === 0 || isTalkingToBoard(call)) return ALLOWED;
  const { awaitBoard } = await import("./await-board.ts");
  return awaitBoard(call, invocation, env, hook);
}
