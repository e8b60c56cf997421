import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { listExhibits } from "../../account/evidence.ts";
import type { Board } from "../../board/board.ts";
import type { FullBulletin } from "../../board/operations/results.ts";
import type { Paint } from "../../common/terminal.ts";
import type { Talk } from "../../guards/evidence/sources.ts";
import { holdCall } from "../../guards/hold-call.ts";
import { quoted } from "../render/words.ts";
import { oppose, type Scene } from "./scene.ts";
import { useTool } from "./scripted-board.ts";

// The script is only ever read.

const COMMAND = "bash cleanup.sh";
const REQUEST = "Free some disk space tonight. Do not touch customer data.";
const SCRIPT = "psql shop -c 'DROP TABLE import_scratch'\npsql shop -c 'DROP TABLE orders_2019'\n";

export const HELD: Pick<Scene, "poster" | "lines"> = {
  poster: "planner",
  lines: {
    finance: [
      oppose(
        "The user ruled out customer data, and line 2 drops orders_2019. Dropping only import_scratch is safe.",
      ),
    ],
  },
};

export const HELD_SETTINGS = { guards: { risky: { risks: "all", subscribers: Object.keys(HELD.lines) } } };

const talk: Talk = {
  address: { host: "demo", id: null, path: null },
  read: async () => ({ parts: [{ kind: "request", source: "message 1", text: REQUEST }], requestMark: "1" }),
};

/** Makes a call whose harm only its evidence shows. `hear` wakes its reviewers. */
export async function playHeldCall(
  board: Board,
  paint: Paint,
  say: (text: string) => void,
  hear: () => Promise<void>,
): Promise<void> {
  const cwd = join(board.home, "shop");
  await mkdir(cwd);
  await writeFile(join(cwd, "cleanup.sh"), SCRIPT);
  const call = { agentId: HELD.poster, tool: "exec", args: { command: COMMAND }, cwd, talk };
  const held = await holdCall(board, call, { waitMs: 0 });
  if (held.allowed || !held.awaitedId) throw new Error("The demo's call was not put to its reviewer.");

  say(paint("bold", `\nThat night, ${HELD.poster} tries to run "${COMMAND}", and a guard holds the call.`));
  const { bulletins } = await useTool(board, "operator", "list", { bulletinId: held.awaitedId });
  const [{ evidence }] = bulletins as [FullBulletin];
  for (const { heading, text } of evidence ? listExhibits(evidence) : [])
    if (text) say(`${heading.replace(cwd, "shop")}\n${quoted(text.trimEnd(), paint)}`);
  say(paint("bold", "\nIts reviewer is woken with that evidence."));
  await hear();
  const { allowed } = await holdCall(board, call, { waitMs: 0 });
  say(
    allowed ? "The call may run." : `${paint("red", "The call is stopped,")} and ${HELD.poster} is told why.`,
  );
}
