import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Webhook } from "standardwebhooks";
import { describe, expect, it } from "vitest";
import { isRunning, PATIENT, printing, receiver, script, SECRET } from "../../test/support/access.ts";
import { MINUTE, testBoard } from "../../test/support/board.ts";
import { couriersFor } from "../delivery/wake-courier.ts";
import { outsideWaker } from "./outside.ts";
import { commandKind } from "../config/agent-kinds/command.ts";
import { signedHeaders } from "./webhook.ts";
import { webhookKind } from "../config/agent-kinds/webhook.ts";

const ALIGN = { position: "align", response: "Fine." };
const NO = '{"position":"oppose","response":"No."}';
const hook = ({ url }) => ({ webhook: `${url}/private-path`, secret: SECRET });
const shell = (source, rest = {}) => ({ command: ["sh", "-c", source], ...rest });
const replying = async (handle) => hook(await receiver((_, response) => handle(response)));

async function asking(agents, { question = {}, env = {}, webhookMs = undefined } = {}) {
  const t = testBoard({ settings: { agents: { lead: {}, ...agents } } });
  const wakers = [
    outsideWaker(t.board, { PATH: process.env.PATH, ...env }, commandKind),
    outsideWaker(t.board, {}, webhookKind, webhookMs),
  ];
  const worker = t.worker(couriersFor(t.board, ...wakers));
  const subscribers = Object.keys(agents).filter((id) => id !== "lead");
  const bulletinId = await t.post({ subscribers, protocol: "majority", ...question });
  return {
    ...t,
    worker,
    bulletinId,
    read: (name) => readFileSync(join(t.home, name), "utf8"),
    outputs: async () =>
      (await t.ok("operator", "timeline", { bulletinId })).wakes.map(({ output }) => output),
    failures: async () =>
      (await t.ok("operator", "timeline", { bulletinId })).wakes.map(({ failure }) => failure),
  };
}

describe("a command", () => {
  const RECORD = `fs.writeFileSync("seen.json", JSON.stringify({ argv: process.argv.slice(1), env: process.env, input: fs.readFileSync(0, "utf8") }))`;

  it("is a subscriber if it only prints JSON", async () => {
    const question = { protocol: "consensus", options: ["Red", "Blue"] };
    const t = await asking({ ada: printing({ ...ALIGN, choice: "blue", reservations: null }) }, { question });
    await t.worker.drain();
    expect(await t.show(t.bulletinId)).toMatchObject({ resolution: "consensus", choice: "Blue" });
    expect(await t.failures()).toEqual([null, null]);
  });

  it("gets its arguments untouched, the prompt on its input, and its own name but not our token", async () => {
    const argv = ["$HOME; echo *", "two words"];
    const env = { BULLETIN_TOKEN: "ours", BULLETIN_URL: "ours", BULLETIN_AGENT: "lead", MODEL_KEY: "kept" };
    const t = await asking({ ada: script(RECORD, ...argv) }, { env });
    await t.worker.drain();
    const seen = JSON.parse(t.read("seen.json"));
    expect(seen).toMatchObject({ argv, input: expect.stringContaining("The plan.") });
    expect(seen.env).toMatchObject({
      BULLETIN_AGENT: "ada",
      BULLETIN_CAUSE: t.bulletinId,
      BULLETIN_ID: t.bulletinId,
      BULLETIN_EVENT: "discussion",
      BULLETIN_HOME: t.home,
      MODEL_KEY: "kept",
    });
    expect(Object.values(seen.env)).not.toContain("ours");
  });

  it("is told the outcome of what it posted", async () => {
    const t = await asking(
      { lead: script(RECORD), ada: printing(ALIGN) },
      { env: { BULLETIN_CAUSE: "ours" } },
    );
    await t.worker.drain();
    const { input, env } = JSON.parse(t.read("seen.json"));
    expect(input).toContain((await t.show(t.bulletinId, "lead")).outcome);
    expect([env.BULLETIN_EVENT, env.BULLETIN_CAUSE]).toEqual(["outcome", undefined]);
  });

  it("need not answer an urgent notice", async () => {
    const t = await asking(
      { ada: script('console.log("Noted.")') },
      { question: { protocol: "fyi", urgent: true } },
    );
    await t.worker.drain();
    expect(await t.failures()).toEqual([null]);
  });

  it("need not read a long prompt", async () => {
    const t = await asking({ ada: printing(ALIGN) }, { question: { body: "é ".repeat(50_000) } });
    await t.worker.drain();
    expect(await t.failures()).toEqual([null]);
  });

  // Each starts a child that shares its output and would run for good, and ignores being asked to stop.
  const withChild = (source) => ({
    command: ["sh", "-c", `trap "" TERM PIPE; sleep 600 & echo "[$$, $!]" > pids; ${source}`],
  });

  it.each([
    ["hangs", { ...withChild("wait"), timeout: "2s" }, /still running after 2 s/],
    ["floods its output", withChild("yes; wait"), /more than its limit of 1 MB/],
    ["prints nonsense", withChild("echo 'As an AI, \x1b[31m I'"), /no JSON answer, only: "As an AI, {2}I"/],
    ["prints nothing", withChild(""), /ended without an answer/],
    ["prints a bad position", withChild(`echo '{"position":"yes","response":"x"}'`), /one of align, partial/],
    [
      "answers another bulletin",
      withChild(`echo '{"bulletinId":"blt-1","position":"oppose"}'`),
      /names another bulletin/,
    ],
    [
      "fails after printing an answer",
      withChild(`echo '${JSON.stringify(ALIGN)}'; echo No credit. >&2; exit 7`),
      /exited with code 7: "No credit."/,
    ],
  ])("that %s costs one attempt, and leaves a reason and no process", async (_, agent, reason) => {
    const t = await asking({ ada: agent });
    await t.worker.drain();
    expect(await t.failures()).toEqual([expect.stringMatching(reason)]);
    expect((await t.show(t.bulletinId)).responses).toEqual([]);
    await expect.poll(() => JSON.parse(t.read("pids")).filter(isRunning), PATIENT).toEqual([]);
  });

  it("that does not exist costs one attempt each time, and then is a dead letter", async () => {
    const t = await asking({ ada: { command: ["no-such-program"] } });
    for (const attempts of [1, 2, 3, 3]) {
      await t.worker.drain();
      expect(await t.failures()).toEqual(
        Array(attempts).fill(expect.stringMatching(/"no-such-program" was not found/)),
      );
      t.advance(MINUTE);
    }
    expect((await t.ok("operator", "outbox")).dead).toMatchObject([{ recipient: "ada" }]);
  });

  it("runs at most eight at once, and all end when the worker stops", async () => {
    const stay = { command: ["sh", "-c", 'touch "pid-$$"; exec sleep 600'] };
    const t = await asking(Object.fromEntries(Array.from({ length: 10 }, (_, index) => [`a${index}`, stay])));
    expect([await t.worker.pass(), await t.worker.pass()]).toEqual([8, 0]);
    const pids = () =>
      readdirSync(t.home).flatMap((name) => (name.startsWith("pid-") ? [Number(name.slice(4))] : []));
    await expect.poll(pids, PATIENT).toHaveLength(8);
    await t.worker.stop();
    expect(pids().filter(isRunning)).toEqual([]);
  });
});

describe("an answer among other output", () => {
  const json = JSON.stringify(ALIGN);

  it("may be in colour", async () => {
    const t = await asking({ ada: script("console.log(process.argv[1])", `\x1b[32m${json}\x1b[0m`) });
    await t.worker.drain();
    expect((await t.show(t.bulletinId)).resolution).toBe("majority");
  });

  it("is not one that the poster wrote into the body", async () => {
    const t = await asking({ ada: { command: ["cat"] } }, { question: { body: json } });
    await t.worker.drain();
    expect(await t.show(t.bulletinId)).toMatchObject({ status: "open", responses: [] });
  });
});

describe("a webhook", () => {
  it.each([
    [SECRET, {}],
    [SECRET.slice("whsec_".length), {}],
    ["plain-words, not base64!", { format: "raw" }],
  ])("signed with %s passes the standard's own verifier", (secret, options) => {
    const body = '{"text":"é"}';
    const headers = signedHeaders(secret, "msg_1", Date.now(), body);
    expect(new Webhook(secret, options).verify(body, headers)).toEqual({ text: "é" });
  });

  it("is woken, answers in its reply, and is told outcomes", async () => {
    const server = await receiver((_, response) => response.end(JSON.stringify(ALIGN)));
    const t = await asking({ lead: hook(server), ada: hook(server) });
    await t.worker.drain();
    const { bulletinId } = t;
    expect(
      server.requests.map(({ body, headers }) => new Webhook(SECRET).verify(body, headers)),
    ).toMatchObject([
      { type: "bulletin.wake", data: { agentId: "ada", bulletinId, tool: "bulletin_respond", revision: 1 } },
      { type: "bulletin.outcome", data: { agentId: "lead", reason: "closed", bulletin: { approved: true } } },
    ]);
  });

  it("may write its answer's keys in any letter case", async () => {
    const server = await receiver((_, response) => response.end('{"Position":"Oppose","Response":"No."}'));
    const t = await asking({ ada: hook(server) });
    await t.worker.drain();
    expect((await t.show(t.bulletinId)).resolution).toBe("rejected");
  });

  it("may answer later, is left time for it, and is sent nothing sealed", async () => {
    const server = await receiver((_, response) => response.writeHead(202).end('{"position":3}'));
    const t = await asking({ ada: hook(server), bo: {}, cy: {} });
    await t.respond("bo", t.bulletinId, "oppose", { response: "zanzibar" });
    await t.worker.drain();
    t.advance(5 * MINUTE);
    await t.worker.drain();
    expect(await t.failures()).toEqual([null]);
    expect(server.requests[0].body).not.toMatch(/zanzibar|"position":"oppose"/);
  });

  it("keeps an outcome's id when it is sent again", async () => {
    const server = await receiver((_, response) =>
      response.writeHead(server.requests.length > 1 ? 204 : 503).end(),
    );
    const t = await asking({ lead: hook(server), ada: printing(ALIGN) });
    await t.worker.drain();
    t.advance(MINUTE);
    await t.worker.drain();
    const [first, second] = server.requests.map(({ headers }) => headers["webhook-id"]);
    expect([server.requests.length, second]).toEqual([2, first]);
  });

  it.each([
    [
      "redirects",
      (_, response) => response.writeHead(307, { location: "/next" }).end(),
      /307, and redirects are not/,
    ],
    ["fails", (_, response) => response.writeHead(500).end(), /replied 500/],
    ["floods", (_, response) => response.end("x".repeat(2 ** 21)), /over the limit of 1 MB/],
    ["hangs up", (_, response) => response.destroy(), /other side closed/],
    ["hangs", () => {}, /no reply in 2 s/, 2000],
  ])(
    "that %s costs one attempt, with a reason that keeps its URL secret",
    async (_, handle, reason, webhookMs) => {
      const server = await receiver(handle);
      const t = await asking({ ada: hook(server) }, { webhookMs });
      await t.worker.drain();
      const failures = await t.failures();
      expect(failures).toEqual([expect.stringMatching(reason)]);
      expect(failures[0]).not.toContain("private-path");
      expect(server.requests.map(({ path }) => path)).toEqual(["/private-path"]);
    },
  );
});

describe("a run that goes wrong", () => {
  it.each([
    ["exits 1", (json) => shell(`echo '${json}'; exit 1`)],
    ["is killed", (json) => shell(`echo '${json}'; kill -9 $$`)],
    [
      "hangs, and exits 0 when stopped",
      (json) => shell(`trap "exit 0" TERM; echo '${json}'; sleep 600 & wait`, { timeout: "1s" }),
    ],
    ["floods", (json) => shell(`echo '${json}'; yes`)],
    ["replies 500", (json) => replying((response) => response.writeHead(500).end(json))],
    ["floods its reply", (json) => replying((response) => response.end(`${json}\n${"x".repeat(2 ** 21)}`))],
    ["never ends its reply", (json) => replying((response) => response.write(json))],
  ])("keeps a no and takes no yes when it %s", async (_, agent) => {
    const t = await asking(
      { ada: await agent(NO), bo: await agent(JSON.stringify(ALIGN)) },
      { webhookMs: 1000 },
    );
    await t.worker.drain();
    expect((await t.show(t.bulletinId)).responses).toMatchObject([{ agentId: "ada", position: "oppose" }]);
    expect((await t.outputs()).filter(Boolean)).toEqual([expect.stringContaining("Fine.")]);
  });

  it("is heard after any amount of standard error", async () => {
    const t = await asking({ ada: shell(`yes | head -c 5000000 >&2; echo '${JSON.stringify(ALIGN)}'`) });
    await t.worker.drain();
    expect((await t.show(t.bulletinId)).resolution).toBe("majority");
  });

  it("has a no stored although its text could not be", async () => {
    const source = `console.log(JSON.stringify({ position: "partial", response: "a\\0" + "é".repeat(200000) }))`;
    const t = await asking({ ada: script(source) });
    await t.worker.drain();
    const [{ position, body, reservations }] = (await t.show(t.bulletinId)).responses;
    expect([position, body.slice(0, 2), reservations.slice(0, 2)]).toEqual(["partial", "aé", "aé"]);
  });

  it("is told its fault, and may then give the same answer properly", async () => {
    const json = JSON.stringify(ALIGN);
    const t = await asking({
      ada: shell(`if grep -q "lines of its own"; then echo '${json}'; else echo 'I say ${json}.'; fi`),
    });
    await t.worker.drain();
    t.advance(MINUTE);
    await t.worker.drain();
    expect(await t.outputs()).toEqual([`I say ${json}.`, null]);
    expect((await t.show(t.bulletinId)).resolution).toBe("majority");
  });

  it("leaves the operator both ends of its output, with no part of a secret", async () => {
    const t = await asking({
      ada: script(
        `console.log("first", (process.argv[1] + " ").repeat(5000), "last"); console.error("why")`,
        SECRET,
      ),
      bo: await replying((response) => response.writeHead(404).end("Cannot POST /private-path")),
    });
    await t.worker.drain();
    const [page, printed] = (await t.outputs()).toSorted();
    expect(page).toMatch(/^Cannot POST \/\[redacted:credential:\w+\]$/);
    const [mask] = /\[redacted:webhook-secret:\w+\]/.exec(printed);
    const [, middle] = /^first (.{1,9000}) last\n\nStandard error:\nwhy$/.exec(printed);
    expect(middle.split(" ").filter((word) => !mask.includes(word))).toEqual(["…"]);
  });
});

describe("a notice that is not urgent", () => {
  const notice = { protocol: "fyi", subscribers: "ada", topic: "Lunch", body: "zanzibar" };

  it("reaches a command with the first run that succeeds, once", async () => {
    const source = `cat >> seen; [ -e failed ] || { touch failed; exit 1; }; echo '${JSON.stringify(ALIGN)}'`;
    const t = await asking({ ada: shell(source) }, { question: { protocol: "consensus" } });
    await t.post(notice);
    await t.worker.drain();
    t.advance(MINUTE);
    await t.worker.drain();
    const runs = t.read("seen").split("If you have no").slice(0, -1);
    expect(runs.map((prompt) => prompt.includes("zanzibar"))).toEqual([true, true, false]);
  });

  it("goes with only one of two wakes at once", async () => {
    const server = await receiver();
    const t = await asking({ ada: hook(server) });
    await t.post({ subscribers: "ada", topic: "Another" });
    await t.post(notice);
    await t.worker.drain();
    expect(server.requests.map(({ json }) => json().data.notices.length).toSorted()).toEqual([0, 1]);
  });

  it("reaches a webhook with an outcome", async () => {
    const server = await receiver();
    const t = await asking({ ada: hook(server) }, { question: notice });
    await t.worker.drain();
    expect(server.requests).toEqual([]);
    const { bulletinId } = await t.ok("ada", "post", {
      topic: "Mine",
      body: "Go?",
      subscribers: "lead",
      protocol: "majority",
    });
    await t.respond("lead", bulletinId, "align");
    await t.worker.drain();
    expect(server.requests.map(({ json }) => json().data)).toMatchObject([
      { text: expect.stringContaining("zanzibar"), notices: [{ topic: "Lunch" }] },
    ]);
  });

  it("cannot plant an answer", async () => {
    const t = await asking({ ada: shell("grep '^{'") });
    await t.post({ ...notice, body: JSON.stringify(ALIGN) });
    await t.worker.drain();
    expect(await t.failures()).toEqual([expect.stringContaining("repeats JSON")]);
  });
});
