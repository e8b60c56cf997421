import { beforeAll, expect, it } from "vitest";
import { couriersFor } from "../../delivery/wake-courier.ts";
import { outsideWakers } from "../outside.ts";
import { MINUTE, testBoard } from "../../../test/support/board.ts";
import { startRealServers } from "../../../test/support/models/real-servers.ts";

let servers;
beforeAll(async () => {
  servers = await startRealServers({ large: 32_768, small: 1024 }, 8192);
  return servers.close;
});

const ollama = (name) => ({ model: `ollama/${name}`, baseUrl: servers.ollama });
const llama = () => ({ model: "openai-compatible/any", baseUrl: `${servers.llama}/v1` });

async function ask(ada, length) {
  const t = testBoard({ settings: { agents: { lead: {}, ada } } });
  const body = "+ a b = c;\n".repeat(length / 11);
  const bulletinId = await t.post({ subscribers: ["ada"], protocol: "majority", body });
  const { drain } = t.worker(couriersFor(t.board, ...outsideWakers(t.board, {})));
  await drain();
  t.advance(MINUTE);
  await drain();
  const { wakes } = await t.ok("operator", "timeline", { bulletinId });
  return { approved: (await t.show(bulletinId)).approved, wakes };
}

const readWhole = (length) => ({
  approved: true,
  wakes: [{ failure: null, usage: { inputTokens: expect.toSatisfy((tokens) => tokens > length) } }],
});
const refused = (reason) => ({ approved: null, wakes: [{ failure: expect.stringMatching(reason) }] });

it("Ollama reads a bulletin that is longer than its usual context, and again from its cache", async () => {
  expect(await ask(ollama("large"), 5000)).toMatchObject(readWhole(5000));
  expect(await ask(ollama("large"), 5000)).toMatchObject(readWhole(5000));
});

it("Ollama is given more room for text that takes more tokens than most", async () => {
  expect(await ask(ollama("large"), 16_500)).toMatchObject(readWhole(16_500));
});

it("Ollama gives no vote on a bulletin that its model cannot hold", async () => {
  expect(await ask(ollama("small"), 16_500)).toMatchObject(refused(/too long for ollama\/small/));
});

it("Ollama's copy of OpenAI's API cuts the bulletin, and its yes does not count", async () => {
  const seat = { model: "openai-compatible/small", baseUrl: `${servers.ollama}/v1` };
  expect(await ask(seat, 16_500)).toMatchObject(refused(/read only \d+ tokens/));
});

it("Ollama says how to get a model that it lacks", async () => {
  expect(await ask(ollama("absent"), 100)).toMatchObject(refused(/ollama pull absent/));
});

it("llama.cpp reads a bulletin that fits, and again from its cache", async () => {
  expect(await ask(llama(), 5000)).toMatchObject(readWhole(5000));
  expect(await ask(llama(), 5000)).toMatchObject(readWhole(5000));
});

it("llama.cpp gives no vote on a bulletin that does not fit", async () => {
  expect(await ask(llama(), 16_500)).toMatchObject(refused(/too long/));
});
