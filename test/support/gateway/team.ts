import { expect } from "vitest";
import { cli } from "../cli.ts";
import { answerWakes, wakeOf } from "./scripts.ts";

export const AGENTS = ["lead", "db", "ops", "sec"];
export const ACTING_TOOLS = ["exec", "process", "write", "edit", "apply_patch"];

/** A promise that the test settles, to keep a model from replying until then. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, opened };
}

/** Shorthand for the steps that most tests take. `lead` is the one who posts. */
export function teamOn(gateway, model) {
  const about = (id: string) => model.requests.filter(({ prompt }) => prompt.includes(`Bulletin ${id}`));
  const team = {
    model,
    gateway,
    wakes: (id: string) => about(id).filter((request) => request.agent !== "lead" && wakeOf(request)),
    outcomes: (id: string) => about(id).filter(({ prompt }) => prompt.includes("You posted this")),
    show: async (id: string) =>
      (await gateway.invoke("lead", "bulletin_list", { bulletinId: id })).bulletins[0],
    /** Runs a command with `--json` in this process, since a new one would take a core from the gateway. */
    async cli(...args: string[]) {
      const env = { OPENCLAW_STATE_DIR: gateway.stateDir };
      return (await cli(gateway.mailroom, [...args, "--json"], { env })).json();
    },
    outbox: () => team.cli("outbox"),

    /** Posts with no model, from a conversation of the bulletin's own. */
    async post(topic: string, args = {}, conversation = `agent:lead:${topic.replaceAll(" ", "-")}`) {
      const post = { topic, body: `Proposal: ${topic}.`, subscribers: ["db"], protocol: "majority", ...args };
      const result = await gateway.invoke("lead", "bulletin_post", post, conversation);
      expect(result).toMatchObject({ status: "ok", unreachable: [] });
      return result.bulletinId;
    },

    /** Waits for the poster to be told, and gives what its model was then sent. */
    async outcome(id: string) {
      await expect.poll(() => team.outcomes(id).length).toBeGreaterThan(0);
      return team.outcomes(id)[0];
    },

    /** Waits until nothing is left to deliver, so that a count of model calls is final. */
    async settled() {
      await expect.poll(async () => (await team.outbox()).pendingCount).toBe(0);
    },

    reset() {
      model.script = answerWakes();
    },
  };
  return team;
}
