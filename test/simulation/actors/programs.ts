import type { Wake } from "../../../src/delivery/waker.ts";
import { readReply, recordAnswer, explainUnreadable } from "../../../src/agents/replies/record.ts";
import type { Tracked } from "../checks/tracked.ts";
import type { Answering } from "../model/acts.ts";
import { ageOf } from "../model/state.ts";
import { boardFor, type Process } from "../process.ts";
import { type Random, tokenIn } from "../random.ts";
import { SECOND } from "../scenario.ts";
import type { World } from "../world.ts";
import type { Habit } from "./agents.ts";
import { follow } from "./calls.ts";
import { drawStyle, mustBeKept, print, type Printout } from "./printouts.ts";

export interface Turn {
  wake: Wake;
  /** What the agent means to say. */
  answer: Answering;
  habit: Habit;
  luck: Random;
}

const FAILURES = { "exit 0": null, "exit 1": "It exited with code 1", hang: "It was stopped" };
const NOTHING: Printout = { text: "", keeps: "none" };
/** The command's own `timeout`. */
const LIMIT_MS = 90 * SECOND;

const isRecorded = ({ model }: Tracked, wake: Wake) =>
  model.answers.some((answer) => answer.agent === wake.agentId && ageOf(answer) === ageOf(wake));

/** The model takes whatever the reader recorded, so that a misreading is left for the oracle to find too. */
async function followReading(world: World, tracked: Tracked, { wake, answer }: Turn): Promise<void> {
  const { agentId: by, revision } = wake;
  const rows = await world.store.read(({ db }) =>
    db
      .selectFrom("answers")
      .select(["position", "choice", "body", "reservations"])
      .where((eb) => eb.and({ bulletin_seq: tracked.seq, agent_id: by }))
      .orderBy("id")
      .execute(),
  );
  const row = rows[tracked.model.answers.filter(({ agent }) => agent === by).length];
  if (!row) return;
  const read = { ...answer, ...row, by, revision, body: tokenIn(row.body) } as Answering & { by: string };
  world.log(`${by} is read as ${JSON.stringify(row)}`);
  const faithful = read.position === answer.position && row.body.includes(answer.body);
  world.check(
    faithful,
    "answers read",
    () => `${by} meant ${JSON.stringify(answer)}: ${JSON.stringify(row)}`,
  );
  follow(world, tracked, read, true);
}

function drawEnding({ habit, luck }: Turn): keyof typeof FAILURES {
  if (habit === "failing") return "exit 1";
  if (habit === "late") return "hang";
  return habit !== "silent" && luck.chance(0.15) ? luck.pick(["exit 1", "hang"]) : "exit 0";
}

function checkKept(world: World, tracked: Tracked, { wake, answer }: Turn, text: string): void {
  const { roster, protocol } = tracked.model;
  const mustChoose =
    wake.bulletin.options.length > 0 && (answer.position === "align" || answer.position === "partial");
  const isWhole = answer.position !== null && !(mustChoose && answer.choice === null);
  if (!world.scenario.calm || !isWhole || protocol === "fyi" || !roster.includes(wake.agentId)) return;
  world.check(isRecorded(tracked, wake), "answers read", () => `${wake.agentId}'s answer was lost: ${text}`);
}

/** One run of an agent that is a command. What it prints goes through the product's reader. */
export async function runProgram(world: World, gateway: Process, tracked: Tracked, turn: Turn) {
  const { wake, answer, habit, luck } = turn;
  if (answer.position === "partial") answer.reservations ??= world.random.token();
  const prints = habit === "prompt" || habit === "slow";
  const style = answer.position && drawStyle(luck, world.scenario);
  const printout = prints ? print(style, answer, wake.bulletin.options) : NOTHING;
  const ending = drawEnding(turn);
  const workMs = habit === "slow" ? luck.pick([8, 25]) * SECOND : 0;
  await world.sleep(ending === "hang" ? Math.min(LIMIT_MS, Math.max(SECOND, wake.timeLeftMs)) : workMs);
  world.log(`${wake.agentId} prints ${JSON.stringify(printout.text)}: ${ending}`);
  world.count(`printed: ${prints ? (style ?? "plain JSON") : "nothing"}`);
  world.count(`run: ${ending}`);

  const board = boardFor(world, gateway, () => followReading(world, tracked, turn));
  const output = { text: printout.text, errors: "", cut: false, failure: FAILURES[ending] };
  const reading = readReply(wake, [], output);
  try {
    if (!reading.answer) throw await explainUnreadable(board, output.failure ?? reading.fault, output);
    await recordAnswer(board, wake, reading.answer, output, AbortSignal.abort());
    return {};
  } finally {
    if (mustBeKept(printout, answer, ending === "exit 0")) checkKept(world, tracked, turn, output.text);
  }
}
