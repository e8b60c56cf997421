import { setTimeout as sleep } from "node:timers/promises";
import { createBoard } from "../../../src/board/open/create-board.ts";
import { runWorker } from "../../../src/delivery/run-worker.ts";
import { agentsOn, pick } from "./agents.ts";

// A process that writes and delivers until it is killed. It prints a dot for each acknowledged post.
const [home] = process.argv.slice(2);
const board = createBoard({ home, stateDir: home, env: {} });
const { act, answer, note, couriers } = agentsOn(board);
runWorker({ board, role: "victim", couriers, warn: (message) => note({ type: "warning", message }) });
process.stdin.on("end", () => process.exit()).resume();

for (;;) {
  const { status, bulletinId } = await act("lead", "post", {
    topic: `Question ${Math.random()}`,
    body: "Some pages of text. ".repeat(pick(1, 10, 500)),
    subscribers: ["ada", "bo", "cy"],
    protocol: pick("advisory", "consensus", "majority"),
  });
  if (status === "ok") {
    process.stdout.write(".");
    await answer("ada", "respond", bulletinId);
  }
  await sleep(Math.random() * 100);
}
