import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { mailroom, mcpClient, PATIENT } from "../../test/support/access.ts";
import { DAY, MINUTE, testBoard } from "../../test/support/board.ts";
import { startTelegram } from "../../test/support/chat/telegram.ts";
import { builtFile, cli, spawnCli } from "../../test/support/cli.ts";
import { call } from "../board/call.ts";
import { holdCall } from "../guards/hold-call.ts";
import { sendingAlerts } from "./send-alerts.ts";

const loads = vi.hoisted(() => ({ chat: 0 }));
vi.mock("../chat/couriers.ts", (original) => ((loads.chat += 1), original()));

async function startChat() {
  const chat = await startTelegram("group");
  onTestFinished(chat.close);
  return { chat, settings: { ...chat.settings, escalationChannel: chat.channels.alerts } };
}

const post = (home, id, ...more) =>
  cli(home, ["post", `--id=${id}`, `--topic=${id}?`, "--body=Plan.", "--subscribers=db", ...more]);
const abstain = (id) => ["respond", id, "--as=db", "--position=abstain", "--response=Not mine."];

/** Objects at first, and says `position` to a contest or a claim. */
const reviewer = (position, first = "oppose") => ({
  command: [
    process.execPath,
    "-e",
    `const again = require("fs").readFileSync(0, "utf8").includes("I checked");
     console.log(JSON.stringify({ position: again ? "${position}" : "${first}", response: "Seen.",
       ...(!again && ${first === "partial"} && { reservations: "Back it up." }) }))`,
  ],
});

describe("with no server, a command", () => {
  it("loads no chat code unless it causes an alert, and then sends it and its edit", async () => {
    const { chat, settings } = await startChat();
    const home = mailroom({ ...settings, agents: { db: {} } });
    await post(home, "ship", "--protocol=majority");
    await cli(home, ["list"]);
    expect([loads.chat, chat.requests]).toEqual([0, []]);
    await cli(home, abstain("ship"));
    expect(chat.messages).toMatchObject([{ own: expect.stringContaining("/bulletin rule ship") }]);
    await cli(home, ["rule", "ship", "reject", "--reason=No."]);
    expect(chat.messages).toMatchObject([{ own: expect.not.stringContaining("/bulletin rule ship") }]);
    expect((await cli(home, ["outbox", "--json"])).json().pendingCount).toBe(0);
  });

  it("sends each alert once, though several race", async () => {
    const { chat, settings } = await startChat();
    const home = mailroom({ ...settings, agents: { db: {} } });
    const ids = ["first", "second", "third"];
    for (const id of ids) await post(home, id, "--protocol=majority");
    await Promise.all(ids.map((id) => cli(home, abstain(id))));
    expect(chat.messages.map(({ own }) => /rule (\w+)/.exec(own)[1]).toSorted()).toEqual(ids);
  });

  it("ends though the chat service hangs, and leaves the alert queued", async () => {
    const { chat, settings } = await startChat();
    chat.fault = () => "hang";
    const home = mailroom({ ...settings, agents: { db: {} } });
    await post(home, "ship", "--protocol=majority");
    const ended = await spawnCli(home, abstain("ship")).ended;
    expect(ended).toMatchObject({ code: 0, stderr: expect.stringContaining("still queued") });
    expect((await cli(home, ["outbox", "--json"])).json().pending).toMatchObject([{ kind: "alert" }]);
  }, 60_000);

  it("wakes the seats of a contest, and tells its agent how a human can rule", async () => {
    const home = mailroom({ agents: { db: reviewer("oppose"), dev: {} } });
    await post(home, "ship", "--protocol=review", "--as=dev", "--wait");
    const { code, stdout } = await cli(home, ["contest", "ship", "--as=dev", "--note=I checked."]);
    expect(code).toBe(0);
    expect(stdout).not.toContain("Nothing will wake");
    expect(stdout).toContain("escalated as opposed");
    expect(stdout).toContain("\nbulletin rule ship approve --revision 1 --reason WHY");
  });

  it("wakes the raiser of a condition that it claims to have met", async () => {
    const home = mailroom({ agents: { db: reviewer("align", "partial"), dev: {} } });
    await post(home, "ship", "--protocol=review", "--as=dev", "--wait");
    await cli(home, ["accept", "ship", "--as=dev"]);
    const show = async () => (await cli(home, ["show", "ship", "--json"])).json().bulletins[0];
    const [{ id }] = (await show()).conditions;
    const fulfilled = await cli(home, ["fulfill", "ship", id, "--as=dev", "--note=I checked.", "--json"]);
    expect(fulfilled.json().claimId).toBeDefined();
    expect((await show()).approved).toBe(true);
  });
});

describe("with no server, an assistant", () => {
  it("wakes the seats of a contest that it makes through MCP", async () => {
    const home = mailroom({ agents: { db: reviewer("align"), dev: {} } });
    await post(home, "ship", "--protocol=review", "--as=dev", "--wait");
    const env = { BULLETIN_HOME: home, OPENCLAW_STATE_DIR: home };
    const args = [builtFile(), "mcp", "--as=dev"];
    const client = await mcpClient(new StdioClientTransport({ command: process.execPath, args, env }));
    const use = async (name, more) =>
      (await client.callTool({ name, arguments: { bulletinId: "ship", ...more } })).structuredContent;
    const { message } = await use("bulletin_update", { action: "contest", note: "I checked." });
    expect(message).toMatch(/^Contested/);
    expect(message).not.toContain("Nothing will wake");
    expect((await use("bulletin_wait", { timeout: "40s" })).bulletins).toMatchObject([{ approved: true }]);
  }, 60_000);

  it("is blocked by its hook though the chat service hangs, and the alert stays queued", async () => {
    const { chat, settings } = await startChat();
    chat.fault = () => "hang";
    const guards = { all: { tools: ["Bash"], subscribers: ["db"] } };
    const home = mailroom({ ...settings, guards, agents: { db: reviewer("abstain", "abstain"), dev: {} } });
    const { child, ended } = spawnCli(home, ["hook", "claude", "--as", "dev", "--timeout", "25s"]);
    child.stdin.end(JSON.stringify({ cwd: home, tool_name: "Bash", tool_input: { command: "launch" } }));
    expect(await ended).toMatchObject({ code: 2, stderr: expect.stringContaining("escalated as abstained") });
    expect(chat.requests).not.toEqual([]);
    expect((await cli(home, ["outbox", "--json"])).json().pending).toContainEqual(
      expect.objectContaining({ kind: "alert" }),
    );
  }, 60_000);
});

describe("a held call that escalates", () => {
  const CALL = { agentId: "dev", tool: "exec", args: { command: "launch" }, cwd: "/repo" };

  async function escalate(more) {
    const guards = { all: { tools: ["exec"], subscribers: ["db"] } };
    const t = testBoard({ settings: { guards, ...more }, hostAgents: ["dev", "db"] });
    const board = sendingAlerts(t.board);
    const attempt = (options) => holdCall(board, CALL, { waitMs: 9 * MINUTE, ...options });
    const { awaitedId: id } = await attempt({ waitMs: 0 });
    const args = { bulletinId: id, position: "abstain", response: "Not mine." };
    const giveUp = () => call(board, "respond", args, { actor: { kind: "agent", id: "db" } });
    /** Resolves once the call has begun to wait. */
    async function startWaiting() {
      const verdict = attempt();
      const marks = () => t.board.store.read(({ db }) => db.selectFrom("marks").select("name").execute());
      await expect.poll(marks, PATIENT).toContainEqual({ name: "hook_waits/1" });
      return { verdict };
    }
    return { ...t, board, id, attempt, giveUp, startWaiting };
  }

  it("waits a minute from the page, and not at a later repeat", async () => {
    const { chat, settings } = await startChat();
    const t = await escalate(settings);
    await t.giveUp();
    await t.board.finishSending();
    const { verdict } = await t.startWaiting();
    t.advance(MINUTE);
    const { reason } = await verdict;
    expect(reason).toContain("Go on with any work that does not depend on it.");
    expect(reason).not.toContain("Nobody has been paged");
    expect(await t.attempt()).toMatchObject({ allowed: false, awaitedId: t.id });
    expect(chat.messages).toHaveLength(1);
  });

  it("runs if the operator rules within that minute", async () => {
    const t = await escalate((await startChat()).settings);
    await t.giveUp();
    await t.board.finishSending();
    const { verdict } = await t.startWaiting();
    await t.ok("operator", "rule", { bulletinId: t.id, verdict: "approve", reason: "Go." });
    expect(await verdict).toEqual({ allowed: true });
  });

  it.each([
    ["no chat is set up", {}],
    ["only a gateway could send, and none runs", { escalationChannel: "alerts" }],
  ])("does not wait, and gives the way to rule, if %s", async (_, settings) => {
    const t = await escalate(settings);
    await t.giveUp();
    const { reason } = await t.attempt({ ownHome: "/mail" });
    expect(reason).toContain(`\nbulletin rule ${t.id} reject --revision 1 --reason WHY --home /mail`);
  });

  it("is in one digest the next morning, though it was stopped and nothing waits", async () => {
    const { chat, settings } = await startChat();
    const t = await escalate(settings);
    await t.respond("db", t.id, "oppose");
    const evening = new Date(t.clock.nowMs);
    async function digestsAt(days, hour) {
      t.advance(new Date(evening).setHours(days * 24 + hour, 0, 0, 0) - t.clock.nowMs);
      t.board.sendDue();
      await t.board.finishSending();
      return chat.messages.filter(({ own }) => own.includes("Daily digest")).map(({ own }) => own);
    }
    const day = evening.getHours() < 5 ? 0 : 1;
    expect(await digestsAt(day, 6)).toEqual([]);
    const digests = await digestsAt(day, 7);
    expect(digests).toEqual([expect.stringMatching(/Needs you: nothing[^]*Stopped \(1\)[^]*refused by db/)]);
    expect(digests[0]).not.toContain("Still waiting");
    expect(await digestsAt(day, 9)).toEqual(digests);
    expect(await digestsAt(day + 1, 9)).toEqual(digests);
  });

  it("is paged, and later put in the digest, by whichever call comes after its deadline", async () => {
    const { chat, settings } = await startChat();
    const t = await escalate(settings);
    for (const [ms, count] of [
      [31 * MINUTE, 1],
      [DAY, 2],
    ]) {
      t.advance(ms);
      t.board.sendDue();
      await t.board.finishSending();
      expect(chat.messages).toHaveLength(count);
    }
  });
});
