import { join } from "node:path";
import { openDatabase } from "../src/store/sqlite/driver.ts";
import { node, responding } from "./board.bench.ts";
import { emptyBoard } from "./boards.ts";
import { type Figure, ratio, timed } from "./measure.ts";
import { AGENTS } from "./patterns.ts";
import type { Bench } from "./suite.ts";
import { paragraph, seeded } from "./text.ts";

async function durableResponse(scratchDir: string): Promise<Figure> {
  const board = await emptyBoard(join(scratchDir, "durable"));
  const bare = openDatabase(join(scratchDir, "bare.db"));
  bare.exec("pragma journal_mode = wal; pragma synchronous = full; create table rows (body text)");
  const insert = bare.prepare("insert into rows values (?)");
  const body = paragraph(seeded(1), 4);
  const figure = await ratio({
    name: "a durable response ÷ a bare durable one-row transaction",
    over: responding(board, AGENTS.slice(0, 5), 1),
    under: () => timed(() => insert.run(body)),
    target: 4,
    samples: 201,
    warmUps: 100,
  });
  bare.close();
  await board.close();
  return figure;
}

async function listCommand({ boardOf, dist }: Bench): Promise<Figure> {
  const { home } = await boardOf(1000);
  return ratio({
    name: "`bulletin list` ÷ `node -e 0`",
    over: () => timed(() => node(join(dist, "cli.js"), "--home", home, "list")),
    under: () => timed(() => node("-e", "0")),
    target: 3,
  });
}

/** What the board adds to the least that the disk and Node must do. */
export default async function* (bench: Bench): AsyncGenerator<Figure> {
  yield await durableResponse(bench.scratchDir);
  yield await listCommand(bench);
}
