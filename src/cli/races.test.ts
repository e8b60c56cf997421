import { expect, it } from "vitest";
import { call } from "../board/call.ts";
import { createBoard } from "../board/open/create-board.ts";
import { callerOf, tempDir } from "../../test/support/board.ts";
import { cli, spawnCli } from "../../test/support/cli.ts";

const AGENTS = Array.from({ length: 20 }, (_, index) => `agent-${index}`);
const POST = ["post", "--topic", "Race", "--body", "B", "--subscribers", AGENTS.join(), "--json"];

const atOnce = (home, argvOf) => Promise.all(AGENTS.map((name) => spawnCli(home, argvOf(name)).ended));

it("20 processes answering at once give 20 answers and one transition", async () => {
  const home = tempDir();
  const { bulletinId } = (await cli(home, POST)).json();
  const runs = await atOnce(home, (name) => [
    "respond",
    bulletinId,
    "--as",
    name,
    "--position",
    "align",
    "--response",
    name,
    "--json",
  ]);
  expect(runs.filter(({ code, stderr }) => code !== 0 || stderr.includes("locked"))).toEqual([]);
  expect(new Set(runs.map((run) => run.json().responseCount)).size).toBe(20);

  const board = createBoard({ home, stateDir: home, env: {} });
  const { changes } = await call(board, "timeline", { bulletinId }, callerOf("operator"));
  await board.close();
  expect(changes.flatMap(({ events }) => events.map(({ type }) => type))).toEqual([
    "posted",
    ...AGENTS.map(() => "answered"),
    "critique_opened",
  ]);
}, 180_000);

it("20 processes making the same post in a new mailroom give one bulletin", async () => {
  const results = (await atOnce(tempDir(), () => POST)).map((run) => run.json());
  expect(results.filter(({ status }) => status !== "ok")).toEqual([]);
  expect(new Set(results.map(({ bulletinId }) => bulletinId)).size).toBe(1);
  expect(results.filter(({ duplicate }) => !duplicate)).toHaveLength(1);
}, 180_000);
