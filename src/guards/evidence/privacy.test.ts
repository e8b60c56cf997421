import { describe, expect, it } from "vitest";
import { DAY } from "../../../test/support/board.ts";
import { startDiscord } from "../../../test/support/chat/discord.ts";
import { chatRig } from "../../../test/support/chat/rig.ts";
import { cli } from "../../../test/support/cli.ts";
import { deployer, RISKY } from "../../../test/support/evidence.ts";
import { callerFrom } from "../../board/access/identity.ts";
import { operations } from "../../board/operations/index.ts";
import { examine } from "../../doctor/examine.ts";
import { answerCommand } from "../../openclaw/chat/command.ts";

/** Single words, which the index would keep as they are. One is in the evidence, and one in all that may quote it. */
const [SEEN, SAID] = ["zqxseen", "zqxsaid"];
const EITHER = /zqx/;
const QUOTING = { response: `It says ${SAID}.` };

/** A held call that has been through every stage, another agent's repeat of it, and a later question much like it. */
async function setUp() {
  const agents = Object.fromEntries(["dev", "db", "ops", "sec"].map((id) => [id, { command: ["true"] }]));
  const t = await chatRig(() => startDiscord("text"), { settings: { guards: { risky: RISKY }, agents } });
  const dev = deployer(t, t.workerFor);
  dev.say("request", `The word is ${SEEN}.`);
  const id = await dev.hold();
  await t.respond("db", id, "oppose", QUOTING);
  await t.respond("ops", id, "partial", { ...QUOTING, reservations: SAID });
  const toVariant = (await dev.attempt({ agentId: "sec", talk: undefined })).reason;
  await t.ok("dev", "update", { bulletinId: id, action: "contest", note: SAID });
  await t.critique("db", id, "oppose", QUOTING);
  await t.critique("ops", id, "partial", { ...QUOTING, reservations: SAID });
  await t.deliver();
  t.advance(DAY);
  await t.deliver();
  const toAgent = (await dev.attempt()).reason;
  await t.ok("operator", "rule", {
    bulletinId: id,
    verdict: "approve",
    reason: "Fine.",
    withConditions: true,
  });
  const { claimId } = await t.ok("dev", "update", {
    bulletinId: id,
    action: "fulfill",
    conditionId: "c1",
    note: SAID,
  });
  await t.respond("ops", claimId, "align", QUOTING);
  await t.deliver();
  return { ...t, ...dev, id, claimId, toVariant, toAgent };
}

/** What every operation that only reads gives this caller. */
async function readAll(t, who) {
  const ids = [t.id, t.claimId].map((bulletinId) => ({ bulletinId }));
  const searches = [SEEN, SAID, "deploy"].map((search) => ({ search }));
  const forms = [{}, ...ids, ...searches, { status: "all" }];
  const results = [];
  for (const [name, { readOnly }] of Object.entries(operations))
    for (const args of readOnly ? (name === "wait" ? ids : forms) : [])
      results.push(await t.call(who, name, args));
  const read = results.filter(({ status }) => status === "ok");
  expect(read.length).toBeGreaterThan(12);
  // A search that finds nothing repeats its words.
  return JSON.stringify(read.filter(({ count }) => count !== 0));
}

describe("a held call's evidence, and the answers that may quote it", () => {
  it("reach only those who decide it, by any operation", async () => {
    const t = await setUp();
    const sees = async (who) => {
      const all = await readAll(t, who);
      return [all.includes(SEEN), all.includes(SAID)];
    };
    expect([await sees("operator"), await sees("db"), await sees("dev")]).toEqual([
      [true, true],
      [true, true],
      [false, true],
    ]);
    const shells = ["CLAUDECODE", "CODEX_THREAD_ID", "GEMINI_CLI"].map((name) =>
      callerFrom(undefined, { [name]: "1" }),
    );
    const inOpenClaw = [undefined, "db"].map((as) => callerFrom(as, { OPENCLAW_SHELL: "exec" }));
    for (const who of ["sec", ...shells, ...inOpenClaw]) expect(await sees(who)).toEqual([false, false]);
    expect((await t.show(t.id, "sec")).critiques.map(({ position }) => position)).toEqual([
      "oppose",
      "partial",
    ]);
    expect([t.toAgent.includes(SAID), t.toAgent.includes(SEEN), EITHER.test(t.toVariant)]).toEqual([
      true,
      false,
      false,
    ]);

    const indexed = await t.board.store.read(({ db }) =>
      db.selectFrom("search_passages").select("terms").execute(),
    );
    expect(JSON.stringify(indexed)).toContain("deploy");
    expect(JSON.stringify(indexed)).not.toMatch(EITHER);

    const run = async (argv, env) => (await cli(t.home, argv, { env })).stdout;
    expect(await run(["show", t.id])).toMatch(
      new RegExp(`has the risk data[^]*│ bash deploy.sh\\n[^]*${SEEN}[^]*│ psql`),
    );
    for (const argv of [
      ["show", t.id],
      ["show", t.id, "--json"],
      ["export"],
      ["export", "--format", "md"],
      ["list", "--status", "all"],
    ]) {
      const printed = await run(argv, { CLAUDECODE: "1" });
      expect(printed).toContain("deploy.sh");
      expect(printed).not.toMatch(EITHER);
    }

    await t.ok("operator", "erase", { bulletinId: t.id });
    expect(await readAll(t, "operator")).not.toContain(SEEN);
  });

  it("reach an assistant's shell through no report of a reviewer's failure", async () => {
    const t = await setUp();
    await t.hold({ args: { command: "psql -c 'DROP TABLE carts'" } });
    await t.wakes();
    for (const state of ["pending", "dead"] as const) {
      await t.board.store.write(async ({ db }) => {
        await db.updateTable("wakes").set({ failure: SAID }).execute();
        await db.updateTable("outbox").set({ state, last_error: SAID }).where("kind", "=", "wake").execute();
      });
      for (const [env, isTold] of [
        [{}, true],
        [{ CLAUDECODE: "1" }, false],
      ]) {
        const overview = await t.ok(callerFrom(undefined, env), "overview", {});
        for (const report of [await examine(t.board, env), [overview.unreachable, overview.dead]])
          expect(JSON.stringify(report).includes(SAID)).toBe(isTold);
      }
    }
  });

  it("leave the thread the command, positions and outcome, and the escalation channel the answers", async () => {
    const t = await setUp();
    const alerts = t.inChannel("alerts");
    const threads = JSON.stringify(t.chat.messages.filter((each) => !alerts.includes(each)));
    expect(threads).toMatch(/bash deploy.sh[^]*db: oppose[^]*approved/);
    expect(threads).not.toMatch(EITHER);
    expect(JSON.stringify(alerts)).toContain(SAID);
    expect(JSON.stringify(alerts)).not.toContain(SEEN);

    const show = (from) =>
      answerCommand(
        t.board,
        { channel: "discord", senderId: "7", from, args: `show ${t.id}`, commandBody: "" },
        true,
      );
    expect(await show(`discord:channel:${t.chat.channels.board}`)).not.toMatch(EITHER);
    for (const from of [`discord:channel:${t.chat.channels.alerts}`, "discord:7"]) {
      expect(await show(from)).toContain(SAID);
      expect(await show(from)).not.toContain(SEEN);
    }
  });

  it("follow a question to a later bulletin only for those who could read them", async () => {
    const t = await setUp();
    const variant = { agentId: "dev", args: { command: "psql -c 'DROP TABLE carts'" } };
    const first = await t.hold(variant);
    const { topic, body } = await t.answer(first, { db: "oppose" }, QUOTING);
    t.advance(DAY);
    await t.wakes();
    const later = await t.hold({ ...variant, agentId: "sec", talk: undefined });
    const { db } = await t.wakes();
    expect(db.prompt).toContain(SAID);
    expect(db.prompt).not.toContain(SEEN);
    const { standing, ...rest } = await t.show(later, "sec");
    expect(standing).toMatchObject([{ agentId: "db", position: "oppose", bulletinId: first }]);
    expect(JSON.stringify([standing, rest])).not.toMatch(EITHER);

    await t.post({ topic, body, subscribers: ["db"] }, "sec");
    const { prompt } = (await t.wakes()).db;
    expect(prompt).toContain(first);
    expect(prompt).not.toMatch(EITHER);
  });
});
