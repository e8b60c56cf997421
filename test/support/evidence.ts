import { couriersFor } from "../../src/delivery/wake-courier.ts";
import { gatherAgain } from "../../src/guards/evidence/gather.ts";
import { holdCall } from "../../src/guards/hold-call.ts";
import { makeRepository } from "./repository.ts";

export const RISKY = { risks: "all", subscribers: ["db", "ops"] };

/** The agent `dev` on the board `t`, with a script that a guard holds and a conversation that a test can add to. */
export function deployer(t, startWorker = t.worker) {
  const repository = makeRepository({ "deploy.sh": "psql -c 'DROP TABLE orders_2019'\n" });
  const parts = [{ kind: "request", source: "message 1", text: "Clear out the old orders." }];
  const talk = {
    address: { host: "test", id: "chat", path: null },
    read: async () => ({
      parts: [...parts],
      requestMark: String(parts.filter(({ kind }) => kind === "request").length),
    }),
  };
  t.board.gatherAgain = (earlier) => gatherAgain(t.board, earlier, () => talk);
  const call = {
    agentId: "dev",
    tool: "exec",
    args: { command: "bash deploy.sh" },
    cwd: repository.dir,
    talk,
  };
  const attempt = (more = {}, options = {}) =>
    holdCall(t.board, { ...call, ...more }, { waitMs: 0, ...options });
  const woken = [];
  const waker = {
    name: "test",
    concurrency: 4,
    agents: () => ["db", "ops", "sec"],
    wake: async (wake) => (woken.push(wake), { answersLater: true }),
    tell: async () => undefined,
  };
  const worker = startWorker(couriersFor(t.board, waker));
  return {
    repository,
    talk,
    attempt,
    say: (kind, text) => void parts.push({ kind, source: `entry ${parts.length + 1}`, text }),
    edit: (table) => repository.write({ "deploy.sh": `psql -c 'DROP TABLE ${table}'\n` }),
    hold: async (more) => /blt-\d+/.exec((await attempt(more)).reason)[0],
    /** The wakes since it was last called, by agent. */
    wakes: async () => (
      await worker.drain(),
      Object.fromEntries(woken.splice(0).map((each) => [each.agentId, each]))
    ),
    /** Each reviewer that owes an answer aligns, unless it is given another position. */
    async answer(id, positions = {}, more = {}) {
      const { pending, round, revision } = await t.show(id);
      for (const agent of pending)
        await (round === "critique" ? t.critique : t.respond)(agent, id, positions[agent] ?? "align", {
          revision,
          ...more,
        });
      return t.show(id);
    },
  };
}
