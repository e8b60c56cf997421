import { once } from "node:events";
import { messageOf } from "../../common/errors.ts";
import { runWorker } from "../../delivery/run-worker.ts";
import { couriersFor } from "../../delivery/waker-couriers.ts";
import { startServer } from "../../http/server.ts";
import type { Session } from "../session.ts";
import { LIVE } from "./open-scenes.ts";
import { fillSampleBoard } from "./sample-board.ts";
import { postScene, withTemporaryBoard } from "./scripted-board.ts";

const SCENE_GAP_MS = 45_000;

export const serveDemo = (session: Session, port: number, interrupt: AbortSignal): Promise<void> =>
  withTemporaryBoard(async (board, time) => {
    const waker = await fillSampleBoard(board, time, session.note);
    // Stopping cuts wakes short, which matters to nobody once the mailroom is deleted.
    const warn = (message: string): void => void (interrupt.aborted || session.note(message));
    const server = await startServer({ board, port });
    const worker = runWorker({ board, role: "demo", couriers: couriersFor(board, waker), warn });
    const timers = LIVE.map((scene, index) =>
      setTimeout(
        () => postScene(board, scene).catch((error: unknown) => warn(messageOf(error))),
        index * SCENE_GAP_MS,
      ),
    );
    const signInUrl = server.signInLink("you");
    const message =
      `Open the sample board: ${signInUrl}\n\n` +
      "The link works once. The agents are scripted, and no model is called; the rules, wakes and acts are the real ones.\n" +
      "Ctrl-C stops it and deletes its temporary mailroom.";
    session.print({ status: "ok", message, url: server.url, signInUrl });

    if (!interrupt.aborted) await once(interrupt, "abort");
    for (const timer of timers) clearTimeout(timer);
    await Promise.all([server.close(), worker.stop()]);
  });
