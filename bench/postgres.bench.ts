import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createBoard } from "../src/board/open/create-board.ts";
import { createToken } from "../src/store/tokens.ts";
import { startPostgres } from "../test/support/postgres/server.ts";
import { type Figure, quantile, timed } from "./measure.ts";
import { AGENTS, POSTER } from "./patterns.ts";
import { type Server, serve } from "./serve.ts";
import type { Bench } from "./suite.ts";
import { paragraph, seeded, topic } from "./text.ts";

const SERVER_COUNTS = [1, 2, 4];
const CLIENTS = 16;
const VOTERS = AGENTS.slice(0, 5);
const BULLETINS_PER_CLIENT = 3;
const SAMPLES = 7;

interface Cluster {
  urls: string[];
  tokens: Map<string, string>;
  rates: number[];
}

async function prepare(home: string, database: string): Promise<Cluster["tokens"]> {
  await mkdir(home);
  await writeFile(join(home, "bulletin-config.json"), JSON.stringify({ database, maxPostsPerHour: 1e6 }));
  const board = createBoard({ home, stateDir: home, env: {} });
  const tokens = new Map<string, string>();
  for (const id of [POSTER, ...VOTERS])
    tokens.set(id, (await board.store.write((tx) => createToken(tx, { kind: "agent", id }))).token);
  await board.close();
  return tokens;
}

/** Each client posts and then answers for every voter, sending each call to the next server. */
async function writesPerSecond({ urls, tokens }: Cluster, seed: number): Promise<number> {
  const random = seeded(seed);
  let writes = 0;
  async function send(agent: string, name: string, args: object): Promise<string> {
    const response = await fetch(`${urls[(writes += 1) % urls.length]}/api/v1/${name}`, {
      method: "POST",
      headers: { authorization: `Bearer ${tokens.get(agent)}`, "content-type": "application/json" },
      body: JSON.stringify(args),
    });
    const { status, message, bulletinId } = await response.json();
    if (status !== "ok") throw new Error(`${name} failed: ${message}`);
    return bulletinId;
  }
  async function client(): Promise<void> {
    for (let count = 0; count < BULLETINS_PER_CLIENT; count += 1) {
      const post = { topic: topic(random), body: paragraph(random, 5), subscribers: VOTERS };
      const bulletinId = await send(POSTER, "post", post);
      for (const voter of VOTERS)
        await send(voter, "respond", { bulletinId, position: "align", response: paragraph(random, 3) });
    }
  }
  const ms = await timed(() => Promise.all(Array.from({ length: CLIENTS }, client)));
  return (writes / ms) * 1000;
}

export default async function* ({ scratchDir, dist }: Bench): AsyncGenerator<Figure> {
  const postgres = await startPostgres();
  const started: Server[] = [];
  try {
    const clusters: Cluster[] = [];
    for (const count of SERVER_COUNTS) {
      const home = join(scratchDir, `servers-${count}`);
      const tokens = await prepare(home, `${postgres.url}?schema=servers_${count}`);
      const servers = await Promise.all(Array.from({ length: count }, () => serve(dist, home)));
      started.push(...servers);
      clusters.push({ urls: servers.map(({ url }) => url), tokens, rates: [] });
    }
    // They take turns, so that a noisy moment falls on all. The first round warms up.
    for (let round = 0; round <= SAMPLES; round += 1) {
      for (const cluster of clusters) {
        const rate = await writesPerSecond(cluster, round);
        if (round > 0) cluster.rates.push(rate);
      }
    }
    for (const { urls, rates } of clusters) {
      yield {
        name: `writes over HTTP on PostgreSQL, servers: ${urls.length}`,
        value: quantile(rates, 0.5),
        spread: [quantile(rates, 0.25), quantile(rates, 0.75)],
        unit: "a second",
        detail: `${CLIENTS} clients`,
      };
    }
  } finally {
    for (const server of started) await server.kill();
    await postgres.close();
  }
}
