import { describe, expect, it, onTestFinished, vi } from "vitest";
import { DAY, MINUTE, testBoard } from "../../test/support/board.ts";
import { listNextSteps } from "../account/next-steps.ts";
import { callerFrom } from "../board/access/identity.ts";
import { blurMasks } from "../core/masks.ts";
import { couriersFor } from "../delivery/wake-courier.ts";
import { explainHowToAct } from "../agents/replies/record.ts";
import { GRACE_MS, holdCall } from "./hold-call.ts";

const HOUR = 60 * MINUTE;
const SHELL = { tools: ["exec"], match: ["git push*--force"], subscribers: ["db", "ops"] };
const PUSH = { command: "git push --force origin main" };
const CALL = { agentId: "dev", tool: "exec", args: PUSH, cwd: "/repo", conversation: "chat" };
const hostAgents = ["dev", "db", "ops", "sec"];

function guarded(guards = { shell: SHELL }, more = {}) {
  const settings = { guards, escalationChannel: "alerts", ...more };
  const t = testBoard({ settings, hostAgents });
  const told = [];
  const waker = {
    name: "test",
    concurrency: 4,
    agents: () => hostAgents,
    wake: async () => ({}),
    tell: async (n) => void told.push(n.text),
  };
  const worker = t.worker(couriersFor(t.board, waker));
  const attempt = (call = {}, options = {}) =>
    holdCall(t.board, { ...CALL, ...call }, { waitMs: 0, ...options });
  const rows = (table) => t.board.store.read(({ db }) => db.selectFrom(table).selectAll().execute());
  async function hold(call) {
    const { allowed, reason } = await attempt(call);
    expect(allowed).toBe(false);
    expect(reason).toMatch(/blt-\d+/);
    return /blt-\d+/.exec(reason)[0];
  }
  async function approve(id) {
    for (const agent of (await t.show(id)).pending) await t.respond(agent, id, "align");
    return id;
  }
  return {
    ...t,
    settings,
    waker,
    attempt,
    hold,
    approve,
    runs: async (call) => (await attempt(call)).allowed,
    posted: async () => (await rows("bulletins")).length,
    alerts: async () => (await rows("outbox")).filter(({ kind }) => kind === "alert").length,
    rule: (bulletinId, verdict, args) =>
      t.ok("operator", "rule", { bulletinId, verdict, reason: "My call.", ...args }),
    update: (bulletinId, action, args, who = "dev") => t.call(who, "update", { bulletinId, action, ...args }),
    tells: async () => (await worker.drain(), told.splice(0)),
    /** Starts a call that waits, and gives its bulletin as soon as it has one. */
    wait: (options) =>
      new Promise((resolve) => {
        const verdict = attempt({}, { waitMs: MINUTE, onHeld: (id) => resolve({ id, verdict }), ...options });
      }),
  };
}

async function objected(t, position = "oppose") {
  const id = await t.hold();
  await t.respond("db", id, position, { response: "Replicas track main." });
  await t.respond("ops", id, "align");
  return id;
}

describe("an approval", () => {
  it("is not needed by a call that no guard holds", async () => {
    const t = guarded();
    expect(await t.runs({ args: { command: "git push" } })).toBe(true);
    expect(await t.posted()).toBe(0);
  });

  it("is asked for in the agent's name, lets the call run once, and shows that it was used", async () => {
    const t = guarded();
    const id = await t.hold();
    expect(await t.hold()).toBe(id);
    expect(await t.show(id)).toMatchObject({
      protocol: "review",
      createdBy: "dev",
      subscribers: ["db", "ops"],
      topic: "exec: git push --force origin main",
      heldCall: { guards: ["shell"], tool: "exec", cwd: "/repo", usedAt: null },
    });
    await t.approve(id);
    expect((await t.show(id)).outcome).toContain("has not been used");
    expect(await t.tells()).toEqual([expect.stringMatching(/repeat the same call[^]*\ngit push --force/)]);

    expect(await t.runs()).toBe(true);
    expect((await t.show(id)).outcome).toContain("The approval was used at 2030-01-07T12:00");
    expect(await t.hold()).not.toBe(id);
  });

  it("covers that agent, tool, folder and arguments, whatever their order or caption", async () => {
    const t = guarded({ shell: { ...SHELL, tools: ["exec", "Bash"] } });
    const args = { ...PUSH, env: { A: "1", B: "2" } };
    await t.approve(await t.hold({ args: { ...args, description: "Publish" } }));
    for (const other of [
      { agentId: "sec" },
      { tool: "Bash" },
      { cwd: "/prod" },
      { args: PUSH },
      { args: { ...args, command: PUSH.command.toUpperCase() } },
    ])
      expect(await t.runs({ args, ...other })).toBe(false);
    expect(await t.runs({ args: { title: "Again", env: { B: "2", A: "1" }, ...PUSH } })).toBe(true);
  });

  it("covers a description that is the call's content", async () => {
    const t = guarded({ tickets: { tools: ["file_ticket"], subscribers: ["db"] } });
    const ticket = (description) => ({ tool: "file_ticket", args: { description } });
    await t.approve(await t.hold(ticket("Mild")));
    expect([await t.runs(ticket("Rude")), await t.runs(ticket("Mild"))]).toEqual([false, true]);
  });

  it("tells apart calls that differ only in a masked secret, and stores neither secret", async () => {
    const [botToken, gatewayToken] = ['first"secret-1', "second-secret-2"];
    const t = guarded(undefined, { botToken, gatewayToken });
    const using = (secret) => ({ args: { command: `git push --force ${secret}` }, cwd: `/${secret}` });
    const first = await t.show(await t.approve(await t.hold(using(botToken))));
    const second = await t.show(await t.hold(using(gatewayToken)));
    expect(second.body).not.toBe(first.body);
    expect(blurMasks(second.body)).toBe(blurMasks(first.body));
    expect(JSON.stringify([first, second])).not.toContain("secret-");
    expect(await t.runs(using(botToken))).toBe(true);
  });

  it("lapses validFor after it was given", async () => {
    const t = guarded();
    const [early, late] = [{ cwd: "/a" }, { cwd: "/b" }];
    const ids = [await t.hold(early), await t.hold(late)];
    t.advance(20 * MINUTE);
    for (const id of ids) await t.approve(id);
    t.advance(HOUR - 1);
    expect(await t.runs(early)).toBe(true);
    t.advance(1);
    expect(ids).not.toContain(await t.hold(late));
  });

  it("waits for an operator's condition, and runs from when that is met", async () => {
    const t = guarded();
    const id = await t.hold();
    await t.rule(id, "approve", { conditions: ["Take a backup."] });
    t.advance(DAY);
    expect((await t.attempt()).reason).toContain("Take a backup.");
    const met = { conditionId: "c1", note: "Done." };
    expect(await t.update(id, "fulfill", met)).toMatchObject({ code: "forbidden" });
    await t.update(id, "fulfill", met, "operator");
    expect(await t.tells()).toEqual([expect.stringContaining("To run it, repeat")]);
    t.advance(HOUR - 1);
    expect([await t.runs(), await t.posted()]).toEqual([true, 1]);
  });

  it("is void if an objection arrives before it is used", async () => {
    const t = guarded();
    const id = await t.hold();
    await t.rule(id, "approve");
    await t.respond("db", id, "oppose");
    expect((await t.tells()).at(-1)).toContain("must be asked again");
    expect(await t.hold()).not.toBe(id);
  });

  it("does not outlast a change to who must agree", async () => {
    const t = guarded();
    await t.approve(await t.hold());
    t.configure({ ...t.settings, guards: { shell: { ...SHELL, subscribers: ["db", "ops", "sec"] } } });
    expect((await t.show(await t.hold())).subscribers).toEqual(["db", "ops", "sec"]);
  });

  it("cannot come from a bulletin posted by hand, before or after", async () => {
    const t = guarded();
    const held = await t.show(await t.hold());
    const copy = { topic: held.topic, body: held.body, protocol: "review", subscribers: held.subscribers };
    await t.call("dev", "post", { ...copy, subscribers: ["sec"], heldCall: held.heldCall });
    const id = await t.approve(await t.post(copy, "dev"));
    expect(await t.show(id)).toMatchObject({ approved: true });
    expect(await t.hold()).toBe(held.id);
    const { bulletins } = await t.ok("operator", "list", { status: "all" });
    expect(bulletins.filter((each) => each.heldCall).map((each) => each.id)).toEqual([held.id]);
  });
});

describe("racing calls", () => {
  it("from separate connections post once, and use one approval once", async () => {
    const t = guarded();
    const boards = [0, 1, 2].map(() => testBoard({ home: t.home, settings: t.settings, hostAgents }).board);
    const race = () =>
      Promise.all([...boards, ...boards].map((board) => holdCall(board, CALL, { waitMs: 0 })));
    await race();
    for (let round = 1; round <= 3; round++) {
      expect(await t.posted()).toBe(round);
      await t.approve(await t.hold());
      expect((await race()).filter(({ allowed }) => allowed)).toHaveLength(1);
    }
  });

  it("that both wait use one approval once", async () => {
    const t = guarded();
    const waits = [await t.wait(), await t.wait()];
    await t.approve(waits[0].id);
    const verdicts = await Promise.all(waits.map(({ verdict }) => verdict));
    expect(verdicts.flatMap(({ reason }) => reason ?? [])).toEqual([expect.stringContaining("was used")]);
  });
});

describe("the review", () => {
  it("shows the call whole, with hidden characters spelled out, and does not offer abstain", async () => {
    const t = guarded();
    const args = { command: `git push --force\n\`\`\`\n\u202e\u{e0041}\0${"x".repeat(50_000)} end` };
    const { body } = await t.show(await t.hold({ args }));
    expect(body).toMatch(/^[\n -~]+$/);
    const [, command, rest] = body.split(/^````.*$/m);
    expect(command).toBe(
      `\ngit push --force\n\`\`\`\n\\u202e\\udb40\\udc41\\u0000${"x".repeat(50_000)} end\n`,
    );
    expect(JSON.parse(rest.split(/^```.*$/m)[1])).toEqual({
      guard: "shell",
      tool: "exec",
      folder: "/repo",
      otherArguments: {},
    });

    const prompts = [];
    await t
      .worker(couriersFor(t.board, { ...t.waker, wake: async ({ prompt }) => (prompts.push(prompt), {}) }))
      .drain();
    expect(prompts).toHaveLength(2);
    expect(prompts[0]).toContain(body);
    expect(prompts[0]).not.toMatch(/abstain/i);
  });

  it("masks the credentials of the host's environment, and none of its other values", async () => {
    const t = guarded();
    const env = { GITHUB_TOKEN: "ghp_dummy123", PGPASSWORD: "dummy-pass", SSH_KEY_PATH: "/keys/deploy" };
    const args = { command: `git push --force ${Object.values(env).join(" ")}` };
    const { reason } = await holdCall({ ...t.board, env }, { ...CALL, args }, { waitMs: 0 });
    const shown = await t.show(/blt-\d+/.exec(reason)[0]);
    expect(shown.body).toMatch(/--force (\[redacted:credential:\w+\] ){2}\/keys\/deploy/);
    expect(JSON.stringify(shown)).not.toContain("dummy");
  });

  it("goes to an operator if anyone abstains", async () => {
    const t = guarded({ shell: { ...SHELL, subscribers: ["db", "ops", "sec"] } });
    const id = await t.hold();
    await t.respond("sec", id, "abstain");
    await t.approve(id);
    expect(await t.show(id)).toMatchObject({ escalation: { reason: "abstained" } });
    expect(await t.runs()).toBe(false);
    await t.rule(id, "approve");
    expect(await t.runs()).toBe(true);
  });

  it("cannot be amended or accepted by anyone, nor answered or widened by its agent", async () => {
    const t = guarded({ shell: { ...SHELL, subscribers: ["db", "ops", "dev"] } });
    const id = await objected(t, "partial");
    const refusals = [
      await t.update(id, "amend", { body: "ls" }),
      await t.update(id, "amend", { body: "ls" }, "operator"),
      await t.update(id, "accept"),
      await t.update(id, "accept", {}, "operator"),
      await t.update(id, "subscribe", { subscribers: ["sec"] }),
      await t.call("dev", "respond", { bulletinId: id, position: "align", response: "Fine." }),
    ];
    expect(refusals.map(({ code }) => code)).toEqual([...Array(5).fill("forbidden"), "not_subscribed"]);
    expect(new Set(listNextSteps(await t.show(id)).map(({ act }) => act))).toEqual(
      new Set(["contest", "withdraw", "rule"]),
    );
    expect(explainHowToAct(await t.show(id))).not.toMatch(/amend|accept/);
  });

  it("cannot be answered from an OpenClaw agent's shell in a reviewer's name", async () => {
    const t = guarded();
    const [held, plain] = [await t.hold(), await t.post({ subscribers: ["db", "ops"] }, "dev")];
    const answer = (bulletinId, as, env) =>
      t.call(callerFrom(as, { OPENCLAW_SHELL: "exec", ...env }), "respond", {
        bulletinId,
        position: "align",
        response: "Fine.",
      });
    expect(await answer(held, "db")).toMatchObject({ code: "forbidden" });
    expect(await answer(held, undefined, { BULLETIN_AGENT: "db" })).toMatchObject({ code: "forbidden" });
    expect(await answer(held, undefined, { BULLETIN_AGENT: "db", BULLETIN_ID: held })).toMatchObject({
      counted: true,
    });
    expect(await answer(plain, "db")).toMatchObject({ counted: true });
  });

  it.each([
    ["align", { approved: true }],
    ["oppose", { escalation: { reason: "opposed" } }],
    ["partial", { escalation: { reason: "too_many_partials" } }],
    ["abstain", { escalation: { reason: "opposed" } }],
  ])("ends a contest that the objector answers with %s", async (position, state) => {
    const t = guarded();
    const id = await objected(t);
    expect((await t.attempt()).reason).toMatch(/Replicas track main[^]*"contest"/);
    await t.update(id, "contest", { note: "The replicas are detached." });
    await t.critique("ops", id, "align");
    await t.critique("db", id, position);
    expect(await t.show(id)).toMatchObject(state);
    expect([await t.runs(), await t.posted()]).toEqual([position === "align", 1]);
  });

  it("goes stale after validFor if the agent moves on, pages nobody, and is recalled next time", async () => {
    const t = guarded();
    const id = await objected(t);
    t.advance(HOUR - 1);
    expect(await t.hold()).toBe(id);
    t.advance(1);
    expect(await t.hold()).not.toBe(id);
    expect([(await t.show(id)).resolution, await t.alerts()]).toEqual(["stale", 0]);

    const prompts = [];
    await t
      .worker(couriersFor(t.board, { ...t.waker, wake: async ({ prompt }) => (prompts.push(prompt), {}) }))
      .drain();
    expect(prompts[0]).toContain("Replicas track main.");
  });

  it.each([
    ["withdrawal", (t, id) => t.update(id, "withdraw"), { approved: true }],
    ["rejection", (t, id) => t.rule(id, "reject"), { escalation: { reason: "rejected_before" } }],
  ])("is not asked again for validFor after a %s", async (_, end, then) => {
    const t = guarded();
    const id = await t.hold();
    await end(t, id);
    t.advance(HOUR - 1);
    expect(await t.hold()).toBe(id);
    t.advance(1);
    const again = await t.approve(await t.hold({ args: { ...PUSH, description: "New words" } }));
    expect(await t.show(again)).toMatchObject(then);
  });
});

describe("a no", () => {
  const command = (text, more) => ({ args: { command: text, ...more } });
  const VARIANTS = [
    command(PUSH.command, { timeout: 120_000, run_in_background: true }),
    command("git  push   --force origin main 2>&1"),
    command("git status && git push -f origin main"),
    { ...command("cd /repo && git push --force origin main"), cwd: "/" },
    { agentId: "sec" },
    { cwd: null },
  ];

  it("covers every variant, which posts nothing while the first is open or refused", async () => {
    const t = guarded();
    const id = await t.hold();
    for (const variant of VARIANTS) expect(await t.hold(variant)).toBe(id);
    await t.rule(id, "reject");
    for (const variant of VARIANTS) expect((await t.attempt(variant)).reason).toContain("My call.");
    expect(await t.posted()).toBe(1);
    for (const other of [
      { cwd: "/other" },
      { cwd: null, agentId: "sec" },
      command("git push --force origin topic"),
    ])
      expect(await t.hold(other)).not.toBe(id);
  });

  it.each(VARIANTS)("from an operator leaves a variant to an operator: %j", async (variant) => {
    const t = guarded();
    await t.rule(await t.hold(), "reject");
    t.advance(HOUR);
    const id = await t.approve(await t.hold(variant));
    expect([(await t.show(id)).escalation.reason, await t.runs(variant)]).toEqual(["rejected_before", false]);
    await t.rule(id, "approve");
    expect(await t.runs(variant)).toBe(true);
  });

  it("in an unknown folder covers that agent's calls anywhere", async () => {
    const t = guarded();
    const id = await t.hold({ cwd: null });
    expect(await t.hold({ cwd: "/anywhere" })).toBe(id);
    expect(await t.hold({ agentId: "sec" })).not.toBe(id);
  });

  it("covers another password, and outlasts erasing", async () => {
    const t = guarded({ sql: { ...SHELL, match: ["drop table"] } });
    const using = (password) => command(`mysql -p${password} -e "DROP TABLE orders"`);
    const bulletinId = await t.hold(using("a1b2c3d4"));
    await t.rule(bulletinId, "reject");
    await t.ok("operator", "erase", { bulletinId });
    expect(await t.hold(using("e5f6g7h8"))).toBe(bulletinId);
  });

  it("covers the spacing and pacing of a tool that is no shell", async () => {
    const t = guarded({ sql: { tools: ["run_sql"], subscribers: ["db"] } });
    const id = await t.hold({ tool: "run_sql", args: { sql: "DROP TABLE orders" } });
    expect(await t.hold({ tool: "run_sql", args: { sql: "drop  table\norders;", timeout_ms: 5 } })).toBe(id);
  });

  it.each([
    ["rejection", (t, id) => t.rule(id, "reject")],
    ["objection", (t, id) => t.respond("db", id, "oppose")],
  ])("to a variant voids an unused approval: %s", async (_, refuse) => {
    const t = guarded();
    await t.approve(await t.hold());
    await refuse(t, await t.hold({ agentId: "sec" }));
    expect(await t.runs()).toBe(false);
  });

  it("that came after the approval stands when the call is asked again", async () => {
    const t = guarded();
    const first = await t.approve(await t.hold());
    await t.respond("db", first, "oppose");
    expect((await t.show(await t.hold())).standing).toMatchObject([{ agentId: "db", bulletinId: first }]);
  });

  it("is not worn down: the fourth round goes to an operator", async () => {
    const t = guarded();
    for (let round = 0; round < 3; round++) {
      await objected(t);
      t.advance(HOUR);
    }
    expect(await t.show(await t.hold())).toMatchObject({
      escalation: { reason: "too_many_rounds" },
      pending: [],
    });
  });

  it("reaches the agent of a variant in its own conversation, once", async () => {
    const t = guarded();
    const id = await t.hold();
    const told = [];
    const tell = async ({ agentId, conversation, text }) => void told.push([agentId, conversation, text]);
    for (const _ of [1, 2])
      expect((await t.attempt({ agentId: "sec", conversation: "own" })).reason).toContain("You will be told");
    await t.rule(id, "reject");
    await t.worker(couriersFor(t.board, { ...t.waker, tell })).drain();
    expect(told.filter(([agentId]) => agentId === "sec")).toEqual([
      ["sec", "own", expect.stringMatching(/My call\.[^]*not approved either/)],
    ]);
  });

  it("is all that a waiting variant takes from the first: after a yes it asks for itself", async () => {
    const t = guarded();
    const first = await t.hold();
    const seen = [];
    const verdict = t.attempt({ agentId: "sec" }, { waitMs: MINUTE, onHeld: (id) => seen.push(id) });
    for (const count of [1, 2]) {
      await vi.waitFor(() => expect(seen).toHaveLength(count), 10_000);
      await t.approve(seen.at(-1));
    }
    expect([await verdict, seen[0], (await t.show(seen[1])).createdBy]).toEqual([
      { allowed: true },
      first,
      "sec",
    ]);
    expect(await t.runs()).toBe(true);
  });
});

describe("several guards", () => {
  const audit = { tools: ["exec"], subscribers: ["sec"] };

  it("on one board share a review, on the strictest terms", async () => {
    const t = guarded({ shell: SHELL, audit: { ...audit, urgent: true, validFor: "5m" } });
    expect(await t.show(await t.approve(await t.hold()))).toMatchObject({
      subscribers: ["db", "ops", "sec"],
      urgent: true,
      heldCall: { guards: ["shell", "audit"], usableUntil: "2030-01-07T12:05:00.000Z" },
    });
  });

  it("on two boards must both approve, and neither approval is used until then", async () => {
    const t = guarded(
      { shell: SHELL, audit: { ...audit, board: "security" } },
      { boards: { security: { members: ["dev", "sec"] } } },
    );
    const first = await t.approve(await t.hold());
    const second = await t.hold();
    expect(await t.show(second)).toMatchObject({ board: "security", subscribers: ["sec"] });
    await t.approve(second);
    expect(await t.runs()).toBe(true);
    for (const id of [first, second]) expect((await t.show(id)).heldCall.usedAt).not.toBeNull();
  });
});

describe("a hook that waits", () => {
  it.each([
    ["align", { allowed: true }],
    [
      "oppose",
      {
        allowed: false,
        contestableId: expect.stringMatching(/^blt-/),
        reason: expect.stringContaining("db says oppose"),
      },
    ],
  ])("gives the outcome of %s itself, and the agent is not told again", async (position, expected) => {
    const t = guarded();
    const { id, verdict } = await t.wait();
    await t.respond("ops", id, "align");
    await t.respond("db", id, position);
    expect(await t.tells()).toEqual([]);
    expect(await verdict).toEqual(expected);
    t.advance(10 * MINUTE);
    expect(await t.tells()).toEqual([]);
  });

  it("leaves the outcome to a notice once its time is up", async () => {
    const t = guarded();
    const { id, verdict } = await t.wait({ waitMs: 1 });
    expect((await verdict).reason).toMatch(/It waits for db, ops. Go on with any work.* You will be told/);
    await t.approve(id);
    expect(await t.tells()).toHaveLength(1);
  });

  it("leaves objections that come after its time to the agent's turn, unless a repeat gave them first", async () => {
    const [told, repeating] = [guarded(), guarded()];
    await objected(told);
    expect(await told.tells()).toEqual([expect.stringContaining("Replicas track main.")]);
    await objected(repeating);
    await repeating.hold();
    expect(await repeating.tells()).toEqual([]);
  });

  it("has the agent tell its user of a wait for a human, whom nothing else may have called", async () => {
    const t = guarded();
    await objected(t, "abstain");
    expect((await t.attempt()).reason).toContain("It waits for a human, so tell your user.");
  });

  it("promises no notice to an agent that cannot get one", async () => {
    expect((await guarded().attempt({ conversation: undefined })).reason).toContain(
      "in the same folder, later",
    );
  });

  it("queues nothing for an assistant, which nothing could deliver", async () => {
    const t = guarded();
    const id = await t.hold({ agentId: "claude", conversation: undefined });
    const queued = async () => (await t.ok("operator", "outbox")).pending;
    await t.respond("db", id, "oppose");
    await t.respond("ops", id, "align");
    expect(await queued()).toEqual([]);
    await t.rule(id, "approve");
    expect((await queued()).filter(({ kind }) => kind === "tell")).toEqual([]);
  });

  it("uses no approval once it is cancelled", async () => {
    const t = guarded();
    await t.approve(await t.hold());
    expect(await t.attempt({}, { signal: AbortSignal.abort() })).toMatchObject({ allowed: false });
    expect(await t.tells()).toHaveLength(1);
    expect(await t.runs()).toBe(true);
  });
});

describe("failing closed", () => {
  it.each([
    ["nobody to ask", { subscribers: [] }, {}, {}],
    ["nobody to ask", { subscribers: ["dev"] }, {}, {}],
    ['No agent or group is named "dba"', { subscribers: ["dba"] }, {}, {}],
    ['no board "secret"', { board: "secret" }, { boards: { secret: { members: ["db", "ops"] } } }, {}],
    ["maxPostsPerHour", {}, { maxPostsPerHour: 0 }, {}],
    ["Split it", {}, {}, { args: { command: `git push --force ${"x".repeat(100_000)}` } }],
  ])("says %s, and posts nothing", async (cause, guard, settings, call) => {
    const t = guarded({ shell: { ...SHELL, ...guard } }, settings);
    expect(await t.attempt(call)).toEqual({ allowed: false, reason: expect.stringContaining(cause) });
    expect(await t.posted()).toBe(0);
  });

  it("bounds the calls that reviewers make while reviewing calls", async () => {
    const t = guarded();
    let causeId;
    for (const cwd of ["/0", "/1", "/2", "/3"]) causeId = await t.hold({ cwd, causeId });
    expect((await t.attempt({ causeId })).reason).toContain("nest bulletins 3 deep");
  });

  it("blocks only guarded calls while the database is down", async () => {
    const t = guarded(undefined, { database: `postgres://me:hunter2-secret@/board?host=/no/such/folder` });
    const { allowed, reason } = await t.attempt();
    expect([allowed, await t.runs({ args: { command: "ls" } })]).toEqual([false, true]);
    expect(reason).toMatch(/The guard "shell" holds this call.*PostgreSQL/);
    expect(reason).not.toContain("hunter2");
  });

  it("answers while the database hangs, and uses no approval afterwards", async () => {
    const t = guarded();
    await t.approve(await t.hold());
    let resume;
    const write = (work) => new Promise((resolve) => (resume = () => resolve(t.board.store.write(work))));
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => vi.useRealTimers());
    const verdict = holdCall({ ...t.board, store: { ...t.board.store, write } }, CALL, { waitMs: 0 });
    await vi.advanceTimersByTimeAsync(GRACE_MS);
    vi.useRealTimers();
    expect(await verdict).toEqual({
      allowed: false,
      reason: expect.stringContaining("did not answer in time"),
    });
    resume();
    expect(await t.runs()).toBe(true);
  });
});
