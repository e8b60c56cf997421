import { giveAccount } from "../../account/account.ts";
import { paragraphs } from "../../account/phrases.ts";
import { positionTone } from "../../account/quotes.ts";
import type { Board } from "../../board/board.ts";
import { quoted, renderQuote, TONE_STYLES } from "../render/words.ts";
import type { Session } from "../session.ts";
import type { Paint } from "../../common/terminal.ts";
import { couriersFor } from "../../delivery/wake-courier.ts";
import type { Waker } from "../../delivery/waker.ts";
import { createWorker } from "../../delivery/worker.ts";
import { HELD, HELD_SETTINGS, playHeldCall } from "./held-scene.ts";
import { AMENDMENT, REVIEW } from "./review-scene.ts";
import { answerWake, postScene, useTool, withTemporaryBoard } from "./scripted-board.ts";

const OPENING =
  "These four agents are scripted: no model is called. The tools, rules and wakes are the real ones,\n" +
  "in a temporary mailroom that is deleted afterwards.";

const CLOSING = `
No human was needed for either.

To see a whole board in your browser, run this again with --serve.
To do the same with your own agents:
  1. Install the plugin into OpenClaw, as the README shows, then run "bulletin init" and "bulletin doctor".
     Agents outside OpenClaw join with "bulletin mcp --as NAME".
  2. Tell an agent to "get a review from dev and ops of ...", or post one yourself:
     bulletin post --topic "Ship on Friday?" --body "The plan is ..." --subscribers dev,ops --protocol review --wait`;

function narratedAgents(board: Board, paint: Paint, say: (text: string) => void): Waker {
  return {
    name: "scripted",
    concurrency: 1,
    agents: () => board.hostAgents(),
    async wake(wake) {
      const {
        position,
        response: text,
        reservations = null,
      } = await answerWake(board, wake, wake.bulletin.heldCall ? HELD : REVIEW);
      const heading = `${wake.agentId}: ${position}`;
      say(renderQuote({ heading, tone: positionTone(position), text, reservations }, paint));
      return {};
    },
    async tell({ agentId, bulletinId, bulletin }) {
      const { headline, tone, explanation } = giveAccount(bulletin);
      say(
        `\n${paint("bold", `${agentId} is told:`)} ${paint(TONE_STYLES[tone], headline)}\n  ${explanation}`,
      );
      if (bulletin.status === "closed") return;
      say(
        `\n${paint("bold", `${agentId} amends it:`)}\n${quoted(AMENDMENT.body.replaceAll(". ", ".\n"), paint)}`,
      );
      await useTool(board, agentId, "update", { ...AMENDMENT, bulletinId });
      say(paint("bold", "\nEach is woken again, and sees what changed and what was objected to."));
    },
  };
}

export const runDemo = (session: Session): Promise<void> =>
  withTemporaryBoard(async (board) => {
    const { paint } = session;
    const { poster, post, lines } = REVIEW;
    const say = (text: string): void => void (session.json || session.io.stdout.write(`${text}\n`));
    const bulletinId = await postScene(board, REVIEW);
    say(paragraphs(OPENING, paint("bold", `${poster} asks ${Object.keys(lines).join(", ")} for a review:`)));
    say(quoted(`${post.topic}\n${post.body.replaceAll(". ", ".\n")}`, paint));
    say(paint("bold", "\nEach subscriber is woken, and cannot see the others' answers."));

    const couriers = couriersFor(board, narratedAgents(board, paint, say));
    const worker = createWorker({ board, role: "demo", couriers, warn: say });
    async function hear(): Promise<void> {
      while ((await worker.pass()) > 0) await worker.idle();
    }
    await hear();
    await playHeldCall(board, paint, say, hear);
    await worker.stop();
    session.print(await useTool(board, poster, "list", { bulletinId }), () => CLOSING);
  }, HELD_SETTINGS);
