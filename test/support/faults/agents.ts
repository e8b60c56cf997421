import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { call } from "../../../src/board/call.ts";
import { couriersFor } from "../../../src/delivery/wake-courier.ts";

const journalPath = (home) => join(home, "journal");

/** What the world outside the database saw, in order. Each line is one append, so a kill cannot tear it. */
export const readJournal = (home) =>
  readFileSync(journalPath(home), "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

export const pick = (...choices) => choices[Math.floor(Math.random() * choices.length)];

/** Scripted agents and chat on a real board. They journal every call, acknowledgement and delivery. */
export function agentsOn(board) {
  const note = (entry) =>
    appendFileSync(journalPath(board.home), `${JSON.stringify({ pid: process.pid, ...entry })}\n`);

  async function act(agentId, name, args) {
    note({ type: "call" });
    const result = await call(board, name, args, { actor: { kind: "agent", id: agentId } });
    const { status, code, message, bulletinId } = result;
    note(
      status === "ok" ? { type: "ok", name, agentId, args, bulletinId } : { type: "error", code, message },
    );
    return result;
  }

  function answer(agentId, name, bulletinId) {
    const position = pick("align", "align", "align", "partial", "oppose");
    const reservations = position === "partial" ? "With a rollback plan." : undefined;
    return act(agentId, name, { bulletinId, position, reservations, response: `Reason ${Math.random()}` });
  }

  const waker = {
    name: "scripted",
    concurrency: 4,
    agents: () => ["lead", "bo", "cy"],
    async wake({ agentId, tool, bulletinId, round }) {
      note({ type: "wake", of: `${bulletinId} ${round} ${agentId}` });
      await answer(agentId, tool.replace("bulletin_", ""), bulletinId);
      return {};
    },
    tell: async ({ bulletinId, bulletin }) =>
      note({ type: "told", bulletinId, resolution: bulletin.resolution }),
  };
  const chat = {
    name: "chat",
    concurrency: 4,
    scope: () => ({ kinds: ["thread"], recipients: null }),
    async deliver({ id, lane }) {
      note({ type: "thread", id, lane });
      return { type: "done" };
    },
  };
  return { act, answer, note, couriers: [...couriersFor(board, waker), chat] };
}
