import { holdCall } from "../../src/guards/hold-call.ts";
import { MINUTE } from "../support/board.ts";

const amend = (world, bulletinId, more) =>
  world.ok("lead", "update", { bulletinId, action: "amend", ...more });

async function round(answer, id, positions, more = {}) {
  for (const [agent, stance] of Object.entries(positions)) {
    const [position, choice] = stance.split(":");
    await answer(agent, id, position, { choice, ...more });
  }
}

const ALL_ALIGN = { ada: "align", bo: "align", cy: "align" };

const PUSH = { command: "git push --force origin main" };

/** Makes a guarded call as `lead`, and gives the id of the bulletin that holds it, if one does. */
async function push(world) {
  const shell = { tools: ["exec"], match: ["git push*--force"], subscribers: ["ada", "bo"] };
  world.configure({ ...world.settings, guards: { shell } });
  const call = { agentId: "lead", tool: "exec", args: PUSH, cwd: "/repo", conversation: "chat" };
  const { reason = "It runs." } = await holdCall(world.board, call, { waitMs: 0 });
  world.hear("the held agent", reason);
  return /blt-\d+/.exec(reason)?.[0];
}

/**
 * Each takes the bulletin `id` to one state that is worth wording, or gives the id that the board chose.
 * `deliver` sends what is waiting.
 */
export const STORIES = {
  async "an objection, an amendment and a ruling with conditions"(world, id, deliver) {
    await world.post({ id, protocol: "consensus" });
    await deliver();
    await round(world.respond, id, { ada: "oppose", bo: "partial", cy: "align" });
    await deliver();
    await round(world.critique, id, { ada: "oppose", bo: "partial", cy: "align" });
    await deliver();
    await amend(world, id, { body: "The plan, with a backup.", note: "For ada." });
    await deliver();
    await round(world.critique, id, { ada: "partial", bo: "partial", cy: "align" }, { revision: 2 });
    const ruling = { verdict: "approve", reason: "Worth it.", withConditions: true, revision: 2 };
    await world.ok("operator", "rule", { bulletinId: id, ...ruling });
    await world.ok("ada", "update", { bulletinId: id, action: "fulfill", conditionId: "c1", note: "Done." });
  },
  async "a review that is amended and passes"(world, id, deliver) {
    await world.post({ id, protocol: "review" });
    await deliver();
    await round(world.respond, id, { ada: "partial", bo: "oppose", cy: "align" });
    await deliver();
    await amend(world, id, { body: "The plan, with a snapshot.", note: "For bo." });
    await deliver();
    await round(world.respond, id, ALL_ALIGN, { revision: 2 });
  },
  async "a review that stays disputed"(world, id, deliver) {
    const dissent = { ada: "align", bo: "oppose" };
    await world.post({ id, protocol: "review", subscribers: ["ada", "bo"] });
    await round(world.respond, id, dissent);
    await amend(world, id, { body: "The plan, with a snapshot.", note: "For bo." });
    await round(world.respond, id, dissent, { revision: 2 });
    await world.ok("lead", "update", { bulletinId: id, action: "contest", note: "The snapshot was tested." });
    await deliver();
    await round(world.critique, id, dissent, { revision: 2 });
    await deliver();
    await world.ok("operator", "update", { bulletinId: id, action: "contest", note: "What would do?" });
    await deliver();
    await round(world.critique, id, dissent, { revision: 3 });
  },
  async "a ruling with a condition of its own"(world, id) {
    await world.post({ id, protocol: "review", subscribers: ["ada", "cy"] });
    await round(world.respond, id, { ada: "oppose", cy: "partial" });
    const ruling = { verdict: "approve", reason: "Go.", withConditions: true, conditions: ["After 18:00."] };
    await world.ok("operator", "rule", { bulletinId: id, ...ruling });
    await world.ok("cy", "update", { bulletinId: id, action: "fulfill", conditionId: "c1", note: "Done." });
  },
  async "a review whose voters choose differently"(world, id) {
    await world.post({ id, protocol: "review", options: ["NATS", "Kafka"], subscribers: ["ada", "cy"] });
    await round(world.respond, id, { ada: "align:NATS", cy: "partial:Kafka" });
  },
  async "a review that waits on the person who posted it"(world, id) {
    await world.post({ id, protocol: "review", subscribers: ["ada", "cy"] }, "operator");
    await round(world.respond, id, { ada: "align", cy: "partial" });
  },
  async "reservations wait on the poster"(world, id) {
    await world.post({ id, protocol: "consensus", subscribers: ["ada", "bo", "cy", "di"] });
    await round(world.respond, id, { ...ALL_ALIGN, di: "align" });
    await round(world.critique, id, { ...ALL_ALIGN, di: "partial" });
  },
  async "a vote among options"(world, id) {
    await world.post({ id, protocol: "majority", options: ["NATS", "Kafka"] });
    await round(world.respond, id, { cy: "align:Kafka", ada: "align:NATS" });
    await world.respond("bo", id, "align", { choice: "NATS", reservations: "Only with JetStream." });
  },
  async "a majority of those who voted"(world, id) {
    await world.post({ id, protocol: "majority", subscribers: ["ada", "bo", "cy", "di", "ed"] });
    await round(world.respond, id, { ada: "align", bo: "align", cy: "oppose" });
    world.advance(30 * MINUTE);
  },
  async "a majority of one among abstentions"(world, id) {
    await world.post({ id, protocol: "majority", subscribers: ["ada", "bo", "cy", "di", "ed"] });
    await round(world.respond, id, {
      bo: "abstain",
      cy: "abstain",
      di: "abstain",
      ed: "abstain",
      ada: "align",
    });
  },
  async "the only objector is unsubscribed"(world, id) {
    await world.post({ id, protocol: "consensus" });
    await round(world.respond, id, ALL_ALIGN);
    await round(world.critique, id, { ...ALL_ALIGN, cy: "oppose" });
    await world.ok("operator", "unsubscribe", { bulletinId: id, subscribers: ["cy"] });
  },
  async "a pause leaves a voter unheard"(world, id) {
    world.configure({
      ...world.settings,
      agents: { lead: { command: ["lead"] }, ada: {}, bo: {}, cy: { command: ["cy"] } },
    });
    await world.ok("operator", "pause");
    await world.post({ id, protocol: "majority", urgent: true });
    await round(world.respond, id, { ada: "align", bo: "oppose" });
    world.advance(5 * MINUTE);
  },
  async advice(world, id) {
    await world.post({ id, subscribers: ["ada", "bo"] });
    await round(world.respond, id, { ada: "align", bo: "oppose" });
    await round(world.critique, id, { ada: "partial", bo: "oppose" });
  },
  async "a late objection"(world, id) {
    await world.post({ id, protocol: "majority" });
    await round(world.respond, id, { ada: "align", bo: "align", cy: "oppose" });
  },
  async "a second try after a rejection"(world, id, deliver) {
    await world.post({ id: "first", protocol: "majority", subscribers: ["ada", "bo"] });
    await round(world.respond, "first", { ada: "oppose", bo: "align" });
    await world.ok("operator", "rule", {
      bulletinId: "first",
      verdict: "reject",
      reason: "Never on a Friday.",
    });
    await world.post({ id, body: "The plan, reworded.", protocol: "majority", subscribers: ["bo"] });
    await deliver();
  },
  async "a held call that is approved and used"(world, _, deliver) {
    const id = await push(world);
    await deliver();
    await round(world.respond, id, { ada: "align", bo: "align" });
    await deliver();
    await push(world);
    return id;
  },
  async "a held call that draws an objection"(world, _, deliver) {
    const id = await push(world);
    await round(world.respond, id, { ada: "align", bo: "oppose" });
    await deliver();
    return push(world);
  },
  async "a held call that is contested and rejected"(world, _, deliver) {
    const id = await push(world);
    await round(world.respond, id, { ada: "partial", bo: "oppose" });
    await world.ok("lead", "update", { bulletinId: id, action: "contest", note: "Nobody has pulled." });
    await deliver();
    await round(world.critique, id, { ada: "align", bo: "oppose" });
    await deliver();
    await push(world);
    await world.ok("operator", "rule", { bulletinId: id, verdict: "reject", reason: "Never on main." });
    return push(world);
  },
  async "a review whose attachment is replaced"(world, id, deliver) {
    const attach = (fee) => [{ name: "pay.js", text: `export const fee = ${fee};\n` }];
    await world.post({ id, protocol: "review", subscribers: ["ada", "bo"], attachments: attach(10) });
    await deliver();
    await round(world.respond, id, { ada: "align", bo: "oppose" });
    await amend(world, id, { attachments: attach(1), note: "A smaller fee." });
    await deliver();
    await round(world.respond, id, { ada: "align", bo: "partial" }, { revision: 2 });
  },
  async "a notice"(world, id) {
    await world.post({ id, protocol: "fyi", topic: "Freeze on Monday" });
  },
};
