import { describe, expect, it, vi } from "vitest";
import { DAY } from "../../test/support/board.ts";
import { chatRig, DELIBERATION, ownOf, quotedOf } from "../../test/support/chat/rig.ts";
import { linesOf } from "../../test/support/chat/samples.ts";
import { FLAT, THREADED } from "../../test/support/chat/index.ts";

// An alert that is repeated may have gained its link.
const gist = (message) => `${message?.own.split("\n")[0]}${message?.quoted}`;
const withoutRepeats = (messages) =>
  messages.filter((message, index) => gist(message) !== gist(messages[index - 1]));

/** Every message arrived, in order and in one thread. Only a platform with no key may show one twice. */
function expectWhole(rig, { repeats }) {
  const shown = rig.inChannel("board").filter(({ quoted }) => quoted !== "");
  expect(linesOf(quotedOf(repeats ? withoutRepeats(shown) : shown))).toEqual(DELIBERATION);
  expect(new Set(shown.map(({ thread }) => thread)).size).toBe(1);
  const alerts = rig.inChannel("alerts");
  expect(repeats ? withoutRepeats(alerts) : alerts).toHaveLength(1);
  if (!repeats) expect(new Set(rig.inChannel("board").map(({ thread }) => thread)).size).toBe(1);
}

/** Fails each distinct request the first time that it is made. */
function onceEach(fault) {
  const seen = new Set();
  return ({ method, path, body }) => {
    const key = `${method} ${path} ${body}`;
    return seen.has(key) ? null : (seen.add(key), fault);
  };
}

const everythingSaid = async (rig) =>
  JSON.stringify([rig.worker.warnings, await rig.rows("pending"), await rig.rows("dead")]);

// The host's channels differ in how they render, not in how they fail, so one stands for all six.
describe.each([...THREADED, FLAT.at(-1)])("$name", ({ start, keyed }) => {
  it.each(["down", "500", "429"])("catches up after chat was %s for a whole deliberation", async (fault) => {
    const rig = await chatRig(start);
    rig.chat.fault = () => fault;
    await rig.deliberate(() => rig.runFor(4000));
    rig.advance(DAY / 2);
    await rig.runFor(4000);
    expect(rig.chat.requests.length).toBeGreaterThan(5);
    expect(await everythingSaid(rig)).not.toContain("s3cr3t");

    rig.chat.fault = () => null;
    await rig.deliver();
    expectWhole(rig, { repeats: false });
    expect(await rig.rows("dead")).toEqual([]);
  });

  it("loses nothing when the reply to every request is lost once", async () => {
    const rig = await chatRig(start);
    await rig.deliberate();
    rig.chat.fault = onceEach("lost");
    await rig.deliver();
    expectWhole(rig, { repeats: !keyed });
  });

  it("gives up on a connection that hangs, and carries on", async () => {
    const rig = await chatRig(start, { timeoutMs: 250 });
    await rig.deliberate();
    const faults = ["hang", "stalled"];
    rig.chat.fault = ({ body }) => (decodeURIComponent(body).includes("question") ? faults.shift() : null);
    await rig.deliver();
    expect(faults).toEqual([]);
    expectWhole(rig, { repeats: !keyed });
  });

  it("answers a tool call, and sends alerts, while the board's channel hangs", async () => {
    const rig = await chatRig(start);
    const { board, alerts } = rig.chat.channels;
    rig.chat.fault = ({ path, body }) => ((path + body).includes(alerts) ? null : "hang");
    await rig.post({ topic: "First" });
    await rig.worker.pass();
    await vi.waitUntil(
      () => rig.chat.requests.some(({ path, body }) => (path + body).includes(board)),
      30_000,
    );

    await rig.deliberate();
    await vi.waitUntil(
      async () => {
        rig.advance(100);
        await rig.worker.pass();
        return rig.inChannel("alerts").length > 0;
      },
      { timeout: 30_000, interval: 1 },
    );
    expect(rig.inChannel("board")).toEqual([]);
    await rig.worker.stop();
  });

  it.each(["unknown", "forbidden"])(
    "names the setting when a channel is %s, and resends to the right one",
    async (wrong) => {
      const boards = (channel) => ({ boards: { ops: { bulletinBoardChannel: channel } } });
      const rig = await chatRig(start);
      rig.configure(boards(rig.chat.channels[wrong]));
      await rig.deliberate(undefined, { board: "ops" });
      await rig.deliver();
      expect(rig.inChannel("alerts")).toHaveLength(1);
      const dead = (await rig.ok("operator", "outbox")).dead;
      expect(new Set(dead.map(({ error }) => /Check (\S+):/.exec(error)[1]))).toEqual(
        new Set(["boards.ops.bulletinBoardChannel"]),
      );

      rig.configure(boards(rig.chat.channels.board));
      await rig.ok("operator", "resend", { all: true });
      await rig.deliver();
      expectWhole(rig, { repeats: false });
    },
  );

  it("names the credential when it is revoked, without showing it", async () => {
    const rig = await chatRig(start);
    rig.chat.revoked = true;
    await rig.post({ body: "The question." });
    await rig.deliver();
    const setting = rig.chat.host ? "accountId" : "botToken";
    expect(await rig.rows("dead")).toMatchObject([
      { last_error: expect.stringContaining(`Check ${setting}:`) },
    ]);
    expect(await everythingSaid(rig)).not.toContain("s3cr3t");

    rig.chat.revoked = false;
    await rig.ok("operator", "resend", { all: true });
    await rig.deliver();
    expect(ownOf(rig.inChannel("board"))).toContain("lead asks");
  });
});
