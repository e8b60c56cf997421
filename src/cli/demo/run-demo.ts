import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { giveAccount } from "../../account/account.ts";
import { paragraphs } from "../../account/phrases.ts";
import { positionTone } from "../../account/quotes.ts";
import type { Board } from "../../board/board.ts";
import { createBoard } from "../../board/open/create-board.ts";
import { quoted, renderQuote, TONE_STYLES } from "../render/words.ts";
import type { Ok, Session } from "../session.ts";
import type { Paint } from "../terminal.ts";
import { couriersFor } from "../../delivery/waker-couriers.ts";
import type { Waker } from "../../delivery/waker.ts";
import { createWorker } from "../../delivery/worker.ts";
import { AMENDMENT, LINES, POSTER, QUESTION } from "./script.ts";
import { useTool } from "./use-tool.ts";

const OPENING =
  "These four agents are scripted: no model is called. The tools, rules and wakes are the real ones,\n" +
  "in a temporary mailroom that is deleted afterwards.";

const ROUND_TITLES: Record<string, string> = {
  "discussion 1": "Discussion round. Each subscriber is woken, and cannot see the others' answers.",
  "critique 1": "Critique round. Each now reads every response, under aliases.",
  "critique 2": "The critique round starts afresh, on revision 2.",
};

const CLOSING = `To see a whole board in your browser, run this again with --serve.
To do the same with your own agents:
  1. Install the plugin into OpenClaw, as the README shows, then run "bulletin init" and "bulletin doctor".
     Agents outside OpenClaw join with "bulletin mcp --as NAME".
  2. Tell an agent to "post a consensus bulletin to dev and ops about ...", or post one yourself:
     bulletin post --topic "Ship on Friday?" --body "The plan is ..." --subscribers dev,ops --protocol consensus --wait`;

interface Stage {
  board: Board;
  paint: Paint;
  say(text: string): void;
}

function scriptedAgents({ board, paint, say }: Stage): Waker {
  const announced = new Set<string>();
  return {
    name: "scripted",
    concurrency: 1,
    agents: () => board.hostAgents(),
    async wake({ agentId, bulletinId, round, revision }) {
      const stage = `${round} ${revision}`;
      const line = LINES[stage]?.[agentId];
      if (!line) throw new Error(`The script has no line for ${agentId} in ${stage}.`);
      if (!announced.has(stage)) say(`\n${paint("bold", ROUND_TITLES[stage] ?? stage)}`);
      announced.add(stage);
      const { position, response: text, reservations = null } = line;
      const heading = `${agentId}: ${position}`;
      say(renderQuote({ heading, tone: positionTone(position), text, reservations }, paint));
      await useTool(board, agentId, round === "critique" ? "critique" : "respond", {
        ...line,
        bulletinId,
        revision,
      });
      return {};
    },
    async tell({ agentId, bulletinId, bulletin }) {
      const { headline, tone, explanation } = giveAccount(bulletin);
      say(
        `\n${paint("bold", `${agentId} is told:`)} ${paint(TONE_STYLES[tone], headline)}\n  ${explanation}`,
      );
      if (bulletin.status === "closed") return;
      say(`  A human could now rule on it. Instead, ${agentId} meets the objections.`);
      say(
        `\n${paint("bold", `${agentId} amends it:`)}\n${quoted(AMENDMENT.body.replaceAll(". ", ".\n"), paint)}`,
      );
      await useTool(board, agentId, "update", { ...AMENDMENT, bulletinId, action: "amend" });
    },
  };
}

async function play(stage: Stage): Promise<Ok<"list">> {
  const { board, paint, say } = stage;
  const { bulletinId } = await useTool(board, POSTER, "post", QUESTION);
  say(
    paragraphs(OPENING, paint("bold", `${POSTER} asks ${QUESTION.subscribers.join(", ")} for a consensus:`)),
  );
  say(quoted(`${QUESTION.topic}\n${QUESTION.body.replaceAll(". ", ".\n")}`, paint));

  const couriers = couriersFor(board, scriptedAgents(stage));
  const worker = createWorker({ board, role: "demo", couriers, warn: say });
  while ((await worker.pass()) > 0) await worker.idle();
  await worker.stop();
  return useTool(board, POSTER, "list", { bulletinId });
}

export async function runDemo(session: Session): Promise<void> {
  const home = await mkdtemp(join(tmpdir(), "bulletin-demo-"));
  // An empty environment keeps the user's own tokens and channels out of it.
  const board = createBoard({
    home,
    stateDir: home,
    env: {},
    hostAgents: () => [POSTER, ...QUESTION.subscribers],
  });
  const say = (text: string): void => void (session.json || session.io.stdout.write(`${text}\n`));
  try {
    session.print(await play({ board, paint: session.paint, say }), () => `\n${CLOSING}`);
  } finally {
    await board.close();
    await rm(home, { recursive: true, force: true });
  }
}
