import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Board } from "../../board/board.ts";
import { call, type OperationName } from "../../board/call.ts";
import { createBoard } from "../../board/open/create-board.ts";
import { BulletinError } from "../../common/errors.ts";
import { SETTINGS_FILE } from "../../config/settings.ts";
import type { Wake } from "../../delivery/waker.ts";
import type { Ok } from "../session.ts";
import { abstain, align, type Line, type Scene } from "./scene.ts";

export const AGENTS = ["planner", "backend", "frontend", "finance", "ops", "security", "legal"];

const UNSCRIPTED = "I am a scripted agent, with no line for this text. A real one would answer here.";

/** Runs `use` on a board that is deleted afterwards. Its clock runs `time.behindMs` behind the real one. */
export async function withTemporaryBoard(
  use: (board: Board, time: { behindMs: number }) => Promise<void>,
  settings?: object,
): Promise<void> {
  const home = await mkdtemp(join(tmpdir(), "bulletin-demo-"));
  const time = { behindMs: 0 };
  const clock = () => Date.now() - time.behindMs;
  // An empty environment keeps the user's own tokens and channels out of it.
  const board = createBoard({ home, stateDir: home, env: {}, hostAgents: () => AGENTS, clock });
  try {
    if (settings) await writeFile(join(home, SETTINGS_FILE), JSON.stringify(settings));
    await use(board, time);
  } finally {
    await board.close();
    await rm(home, { recursive: true, force: true });
  }
}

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

export async function postScene(board: Board, { poster, post, lines }: Scene): Promise<string> {
  return (await useTool(board, poster, "post", { ...post, subscribers: Object.keys(lines) })).bulletinId;
}

/** Answers a wake with the agent's next line. */
export async function answerWake(
  board: Board,
  wake: Wake,
  scene: Pick<Scene, "lines"> | undefined,
): Promise<Line> {
  const { agentId, bulletinId, round, revision, bulletin } = wake;
  const isCritique = round === "critique";
  const scripted = scene?.lines[agentId]?.[isCritique ? revision : revision - 1];
  const line = scripted ?? (bulletin.options.length > 0 ? abstain : align)(UNSCRIPTED);
  await useTool(board, agentId, isCritique ? "critique" : "respond", { ...line, bulletinId, revision });
  return line;
}
