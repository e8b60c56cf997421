import { join } from "node:path";
import type { FullBulletin } from "../src/board/operations/results.ts";
import { createToken } from "../src/store/tokens.ts";
import { emptyBoard, openBoard } from "./boards.ts";
import { type Figure, quantile, rounded, timed } from "./measure.ts";
import { act } from "./patterns.ts";
import { serve } from "./serve.ts";
import type { Bench } from "./suite.ts";
import { paragraph, seeded, topic } from "./text.ts";

const CLIENTS = 50;
const RUN_MS = 45_000;
const ANSWERERS = ["ada", "bo", "cy"];

interface Write {
  bulletinId: string;
  /** The body of the post or of the answer. */
  text: string;
}

async function countLost(home: string, writes: Write[]): Promise<number> {
  const board = openBoard(home);
  const stored = new Set<string>();
  for (const bulletinId of new Set(writes.map((write) => write.bulletinId))) {
    const [full] = (await act(board, "operator", "list", { bulletinId })).bulletins as [FullBulletin];
    for (const { body } of [full, ...full.responses, ...full.critiques]) stored.add(`${bulletinId} ${body}`);
  }
  await board.close();
  return writes.filter(({ bulletinId, text }) => !stored.has(`${bulletinId} ${text}`)).length;
}

/** Each client takes bulletins to consensus, without a pause, until the server is killed under it. */
export default async function* ({ scratchDir, dist }: Bench): AsyncGenerator<Figure> {
  const home = join(scratchDir, "http");
  const board = await emptyBoard(home);
  const tokens = new Map<string, string>();
  for (const id of ["operator", ...ANSWERERS]) {
    const actor = { kind: id === "operator" ? id : "agent", id } as const;
    tokens.set(id, (await board.store.write((tx) => createToken(tx, actor))).token);
  }
  await board.close();
  const server = await serve(dist, home, join(scratchDir, "serve.log"));
  const acknowledged: Write[] = [];
  const latencies: number[] = [];
  let killed = false;
  let failures = 0;

  async function write(who: string, name: string, text: string, args: object): Promise<string> {
    let bulletinId = "";
    const headers = { authorization: `Bearer ${tokens.get(who)}` };
    const ms = await timed(async () => {
      const response = await fetch(`${server.url}/api/v1/${name}`, {
        method: "POST",
        headers,
        body: JSON.stringify(args),
      });
      if (!response.ok) throw new Error(await response.text());
      ({ bulletinId } = (await response.json()) as Write);
    });
    latencies.push(ms);
    acknowledged.push({ bulletinId, text });
    return bulletinId;
  }

  async function client(seed: number): Promise<void> {
    const random = seeded(seed);
    for (let turn = 0; ; turn += 1) {
      try {
        const body = `${seed}.${turn} ${paragraph(random, 5)}`;
        const post = { topic: topic(random), body, subscribers: ANSWERERS, protocol: "consensus" };
        const bulletinId = await write("operator", "post", body, post);
        for (const name of ["respond", "critique"]) {
          for (const who of ANSWERERS) {
            const response = `${who} ${name} ${paragraph(random, 3)}`;
            await write(who, name, response, { bulletinId, position: "align", response });
          }
        }
      } catch {
        if (killed) return;
        failures += 1;
      }
    }
  }

  const clients = Array.from({ length: CLIENTS }, (_, index) => client(index + 1));
  await new Promise((resolve) => setTimeout(resolve, RUN_MS));
  killed = true;
  await Promise.all([server.kill(), ...clients]);

  const under = `${CLIENTS} HTTP clients`;
  const detail = `of ${acknowledged.length}, read back after SIGKILL`;
  yield {
    name: `${under}: acknowledged writes lost`,
    value: await countLost(home, acknowledged),
    target: 0,
    detail,
  };
  yield { name: `${under}: requests that failed`, value: failures, target: 0 };
  yield { name: `${under}: rate`, value: acknowledged.length / (RUN_MS / 1000), unit: "writes/s" };
  const [slowMs, medianMs] = [quantile(latencies, 0.99), quantile(latencies, 0.5)];
  yield {
    name: `${under}: the 99th percentile ÷ the median`,
    value: slowMs / medianMs,
    target: 3.5,
    detail: `${rounded(slowMs)} ÷ ${rounded(medianMs)} ms`,
  };
}
