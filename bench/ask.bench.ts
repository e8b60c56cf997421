import { once } from "node:events";
import { mkdir, mkdtemp, readdir, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { type Figure, quantile, timed } from "./measure.ts";
import type { Bench } from "./suite.ts";
import { paragraph, seeded } from "./text.ts";

const SEATS = "ollama/quick,openai/middling,anthropic/slow";
const DELAYS_MS: Record<string, number> = { quick: 200, middling: 500, slow: 1000 };
const SAMPLES = 11;
const FILES = 20;

const ANSWER = JSON.stringify({ response: "It is sound.", position: "align", reservations: "" });
/** A yes does not count from a server that reports far less input than it was sent. */
const INPUT_TOKENS = 50_000;
const OLLAMA_REPLY = {
  message: { role: "assistant", content: ANSWER },
  done_reason: "stop",
  prompt_eval_count: INPUT_TOKENS,
  eval_count: 1,
};
const ANTHROPIC_REPLY = {
  type: "message",
  content: [{ type: "text", text: ANSWER }],
  stop_reason: "end_turn",
  usage: { input_tokens: INPUT_TOKENS, output_tokens: 1 },
};
const CHAT_REPLY = {
  choices: [{ index: 0, message: { role: "assistant", content: ANSWER }, finish_reason: "stop" }],
  usage: { prompt_tokens: INPUT_TOKENS, completion_tokens: 1 },
};

/** Packs the checkout, and installs the tarball as a user would. Gives the path of its command. */
async function installPackage(dir: string): Promise<string> {
  await mkdir(dir);
  await execa("npm", ["pack", "--pack-destination", dir]);
  const [tarball = ""] = await readdir(dir);
  await execa("npm", ["install", "--global", "--prefer-offline", "--prefix", dir, join(dir, tarball)]);
  return join(dir, "bin", "bulletin");
}

/** A branch that rewrites every line of each file. */
async function makeRepository(dir: string, env: Record<string, string | undefined>): Promise<void> {
  const random = seeded(1);
  const git = execa({ cwd: dir, env, extendEnv: false });
  await mkdir(dir);
  await git`git init -b main`;
  for (const branch of ["main", "work"]) {
    await git`git checkout -B ${branch}`;
    for (let file = 0; file < FILES; file += 1)
      await writeFile(
        join(dir, `${file}.txt`),
        Array.from({ length: 30 }, () => `${paragraph(random, 1)}\n`).join(""),
      );
    await git`git add .`;
    await git`git -c user.name=bench -c user.email=bench@example.com commit -m ${branch}`;
  }
}

export default async function* benchmark({ scratchDir }: Bench): AsyncGenerator<Figure> {
  let requests = 0;
  const server = createServer(async (request, response) => {
    requests += 1;
    const { model } = (await json(request)) as { model: string };
    await sleep(DELAYS_MS[model]);
    const reply =
      { "/v1/messages": ANTHROPIC_REPLY, "/api/chat": OLLAMA_REPLY }[request.url ?? ""] ?? CHAT_REPLY;
    response.setHeader("content-type", "application/json").end(JSON.stringify(reply));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  try {
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const env = {
      PATH: process.env.PATH,
      HOME: scratchDir,
      OLLAMA_HOST: url,
      OPENAI_BASE_URL: `${url}/v1`,
      OPENAI_API_KEY: "benchmark-key",
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "benchmark-key",
    };
    const cwd = join(scratchDir, "repository");
    const bulletin = await installPackage(join(scratchDir, "package"));
    await makeRepository(cwd, env);

    const argv = ["ask", "Is this safe to merge?", "--diff", "main", "--with", SEATS, "--json"];
    const slowestMs = Math.max(...Object.values(DELAYS_MS));
    const addedMs: number[] = [];
    let printed = "";
    for (let sample = 0; sample < SAMPLES; sample += 1) {
      // A new home each time, so that every run also creates the board.
      const HOME = await mkdtemp(join(scratchDir, "home-"));
      const run = async () =>
        (printed = (await execa(bulletin, argv, { cwd, env: { ...env, HOME }, extendEnv: false })).stdout);
      addedMs.push((await timed(run)) - slowestMs);
    }
    yield {
      name: "`ask` with three models, less the slowest model's time",
      value: quantile(addedMs, 0.5),
      unit: "ms",
      spread: [quantile(addedMs, 0.25), quantile(addedMs, 0.75)],
      target: 1500,
      detail: `a diff of ${Number(/"size": (\d+)/.exec(printed)?.[1]).toLocaleString("en")} characters`,
    };
    yield { name: "Requests to models for one `ask`", value: requests / SAMPLES, target: 3 };
  } finally {
    server.close();
  }
}
