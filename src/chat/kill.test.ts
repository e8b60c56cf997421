import { expect, it, onTestFinished, vi } from "vitest";
import { spawnCli } from "../../test/support/cli.ts";
import { chatRig, quotedOf } from "../../test/support/chat/rig.ts";
import { linesOf } from "../../test/support/chat/samples.ts";
import { THREADED } from "../../test/support/chat/index.ts";

const ROWS = Array.from({ length: 700 }, (_, row) => `Point-${row}.`);

it.each(THREADED)(
  "$name: a kill in mid-send repeats at most the part that was in flight",
  async ({ start, keyed }) => {
    const rig = await chatRig(start);
    // The other process lives in real time.
    vi.useRealTimers();
    rig.clock.nowMs = Date.now();
    // On a busy machine two paced messages can arrive together, and a refused one is not in flight.
    rig.chat.overLimit = () => 0;
    const id = await rig.post({ body: ROWS.join("\n") });
    await rig.respond("ada", id, "oppose", { response: "Afterwards." });

    const { child, ended } = spawnCli(rig.home, ["serve", "--port", "0"]);
    onTestFinished(() => void child.kill("SIGKILL"));
    // The platform has taken a later part of the question, and the process dies before it hears so.
    rig.chat.fault = ({ body }) => (body.includes("Point-450.") ? (child.kill("SIGKILL"), "stalled") : null);
    const { stderr } = await ended;
    expect(quotedOf(rig.chat.messages), stderr).toContain("Point-450.");

    rig.chat.fault = () => null;
    vi.useFakeTimers({ toFake: ["Date"] });
    rig.advance(Date.now() + 60_000 - rig.clock.nowMs);
    await rig.deliver();

    const shown = rig.inChannel("board");
    const inFlight = shown.filter(({ quoted }) => quoted.includes("Point-450."));
    expect(inFlight).toHaveLength(keyed ? 1 : 2);
    expect(linesOf(quotedOf(shown.filter((message) => message !== inFlight[1])))).toEqual([
      ...ROWS,
      "Afterwards.",
    ]);
    expect(new Set(shown.map(({ thread }) => thread)).size).toBe(1);
  },
);
