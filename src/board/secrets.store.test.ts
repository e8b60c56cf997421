import { generateKeyPairSync } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { testServer } from "../../test/support/access.ts";
import { tempDir, testBoard } from "../../test/support/board.ts";
import { cli } from "../../test/support/cli.ts";
import { dumpBoard } from "../../test/support/dump.ts";
import { keepOutput } from "../agents/replies/record.ts";
import { couriersFor } from "../delivery/wake-courier.ts";
import { WakeFailure } from "../delivery/waker.ts";
import { holdCall } from "../guards/hold-call.ts";
import { loadBoardKey } from "../store/marks.ts";

const login = (password = "hunter2") => `PGPASSWORD=${password} psql`;
const MASKED = /^PGPASSWORD=\[redacted:password:[0-9a-f]{12}\] psql$/;

describe("no secret is stored", () => {
  it("from a post, an amendment, an answer, a note or a ruling", async () => {
    const t = testBoard();
    const text = login();
    const question = { topic: text, body: text, options: [text, "No"], attachments: [{ name: text, text }] };
    const posted = await t.ok("lead", "post", { ...question, protocol: "review", subscribers: ["ada"] });
    const { bulletinId } = posted;
    expect(posted.message).toContain("What looked like a secret was masked");
    await t.ok("lead", "update", {
      bulletinId,
      action: "amend",
      ...question,
      body: `${text} -X`,
      note: text,
    });
    const [choice] = (await t.show(bulletinId)).options;
    await t.respond("ada", bulletinId, "partial", {
      response: text,
      reservations: text,
      choice,
      revision: 2,
    });
    await t.ok("lead", "update", { bulletinId, action: "contest", note: text, revision: 2 });
    const ruling = { verdict: "approve", reason: text, choice, withConditions: true, revision: 2 };
    await t.ok("operator", "rule", { bulletinId, ...ruling });
    await t.ok("operator", "update", { bulletinId, action: "fulfill", conditionId: "c1", note: text });

    const shown = await t.show(bulletinId);
    for (const each of [shown.topic, shown.choice, shown.responses[0].body, shown.closedBy.note])
      expect(each).toMatch(MASKED);
    expect(await dumpBoard(t.board)).not.toContain("hunter2");
  });

  it("from a wake's failure, or from what the agent printed", async () => {
    const t = testBoard({ hostAgents: ["ada"] });
    const wake = () => Promise.reject(new WakeFailure(`It ran ${login()}`, { output: login() }));
    const bulletinId = await t.post({ subscribers: ["ada"] });
    const worker = t.worker(
      couriersFor(t.board, { name: "test", concurrency: 1, agents: () => ["ada"], wake }),
    );
    await worker.drain();
    expect((await t.ok("operator", "timeline", { bulletinId })).wakes[0].output).toMatch(MASKED);
    expect((await dumpBoard(t.board)) + worker.warnings.join()).not.toContain("hunter2");
  });

  it("from a reply that is kept, even if it is shortened in the middle of a private key", async () => {
    const { board } = testBoard();
    const key = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
    const [, line] = key.split("\n");
    const text = `${"Before. ".repeat(500)}\n${key.replace(line, `${line}\n`.repeat(50).trim())}`;
    const kept = await keepOutput(board, { text, errors: login(), cut: false, failure: null });
    expect(kept).toContain("[redacted:private-key:");
    expect(kept).not.toContain(line.slice(-20));
    expect(kept).not.toContain("hunter2");
  });

  it("from a held call, whose approval covers only its own secret", async () => {
    const guards = { db: { tools: ["exec"], match: ["psql"], subscribers: ["ada"] } };
    const t = testBoard({ settings: { guards }, hostAgents: ["dev", "ada"] });
    const attempt = (password) =>
      holdCall(
        t.board,
        { agentId: "dev", tool: "exec", args: { command: login(password) }, cwd: "/repo" },
        { waitMs: 0 },
      );
    const [id] = /blt-\d+/.exec((await attempt("hunter2")).reason);
    await t.respond("ada", id, "align");
    expect((await attempt("hunter3")).allowed).toBe(false);
    expect((await attempt("hunter2")).allowed).toBe(true);
    expect(await dumpBoard(t.board)).not.toMatch(/hunter\d/);
  });

  it.each(["here", "through a server"])(
    "from a file that holds a key of the environment, posted %s",
    async (way) => {
      const t = await testServer();
      const env = { GEMINI_API_KEY: "plain-looking-value" };
      if (way !== "here")
        Object.assign(env, { BULLETIN_URL: t.url, BULLETIN_TOKEN: await t.tokenFor("operator") });
      const file = join(tempDir(), "notes.txt");
      writeFileSync(file, `We use ${env.GEMINI_API_KEY} now.`);
      const argv = ["post", "--topic", "Ship?", "--body", "See it.", "--subscribers", "ada", "--file", file];
      expect(await cli(t.home, argv, { env })).toMatchObject({
        code: 0,
        stdout: expect.stringContaining("was masked"),
      });
      const stored = await dumpBoard(t.board);
      expect(stored).toMatch(/We use \[redacted:credential:\w+\] now/);
      expect(stored).not.toContain(env.GEMINI_API_KEY);
    },
  );
});

describe("texts that differ only in a secret", () => {
  const ask = (t, password, who = "lead") =>
    t.ok(who, "post", {
      topic: "Run it?",
      body: login(password),
      attachments: [{ name: "run.sh", text: login(password) }],
      protocol: "majority",
      subscribers: ["ada"],
    });

  it("are two questions for a yes", async () => {
    const t = testBoard();
    const { bulletinId } = await ask(t, "hunter2");
    expect(await ask(t, "hunter2")).toMatchObject({ bulletinId, duplicate: true });
    const amend = { bulletinId, action: "amend", body: login("hunter3") };
    expect(await t.ok("lead", "update", amend)).toMatchObject({ changed: true });
    expect(await ask(t, "hunter4")).toMatchObject({ duplicate: false });
  });

  it("are one question for a no, whoever asks", async () => {
    const t = testBoard();
    const { bulletinId } = await ask(t, "hunter2");
    await t.ok("operator", "rule", { bulletinId, verdict: "reject", reason: "No." });
    const again = (await ask(t, "hunter3", "friend")).bulletinId;
    await t.respond("ada", again, "align");
    expect(await t.show(again)).toMatchObject({ approved: null, escalation: { reason: "rejected_before" } });
  });

  it("give a reader nothing to test a guess against, on this board or on one of its own", async () => {
    const [t, own] = [testBoard(), testBoard()];
    const seen = [];
    for (const [board, who] of [
      [t, "lead"],
      [t, "spy"],
      [own, "lead"],
    ]) {
      const { body, attachments } = await board.show((await ask(board, "hunter2", who)).bulletinId);
      seen.push(body, attachments[0].digest);
    }
    expect(new Set(seen).size).toBe(6);
    const key = await t.board.store.read(loadBoardKey);
    expect(JSON.stringify(await t.ok("operator", "export"))).not.toContain(key);
  });

  it("are masked alike after a restore", async () => {
    const [t, other] = [testBoard(), testBoard()];
    const { bulletinId } = await ask(t, "hunter2");
    await other.post();
    const file = join(tempDir(), "board.db");
    expect((await cli(t.home, ["backup", file])).code).toBe(0);
    expect((await cli(other.home, ["restore", file])).code).toBe(0);
    expect((await other.show((await ask(other, "hunter2")).bulletinId)).body).toBe(
      (await t.show(bulletinId)).body,
    );
  });
});
