import fc from "fast-check";
import { expect, it } from "vitest";
import { DAY, MINUTE, testBoard } from "../../test/support/board.ts";

const AGENTS = ["ada", "bo", "cy", "di"];
const anAgent = fc.constantFrom(...AGENTS);
const aPosition = fc.constantFrom("align", "align", "align", "partial", "oppose", "abstain");
const aStep = fc.oneof(
  {
    weight: 12,
    arbitrary: fc.record({ do: fc.constant("answer"), who: anAgent, position: aPosition, stale: fc.nat(7) }),
  },
  {
    weight: 2,
    arbitrary: fc.record({ do: fc.constant("wait"), ms: fc.constantFrom(MINUTE, 30 * MINUTE, 31 * MINUTE) }),
  },
  {
    weight: 2,
    arbitrary: fc.record({
      do: fc.constantFrom("amend", "accept", "retry", "subscribe", "unsubscribe"),
      who: anAgent,
    }),
  },
);
const aStory = fc.record({
  protocol: fc.constantFrom("consensus", "consensus", "advisory", "majority", "fyi"),
  size: fc.integer({ min: 1, max: 4 }),
  steps: fc.array(aStep, { minLength: 12, maxLength: 28 }),
});

async function take(world, bulletinId, step, marker) {
  const { round, revision } = await world.show(bulletinId);
  const { who, position, stale } = step;
  if (step.do === "wait") return world.advance(step.ms);
  if (step.do === "answer") {
    const tool = round === "critique" && stale !== 7 ? "critique" : "respond";
    const named = stale === 6 ? Math.max(1, revision - 1) : revision;
    const text = { response: marker, reservations: position === "partial" ? marker : undefined };
    return world.call(who, tool, { bulletinId, position, revision: named, ...text });
  }
  if (step.do === "retry") return world.call("operator", "retry", { bulletinId });
  if (step.do === "unsubscribe")
    return world.call("operator", "unsubscribe", { bulletinId, subscribers: who });
  const more = {
    amend: { body: marker.replace("said", "plan") },
    accept: { revision },
    subscribe: { subscribers: who },
  };
  return world.call(step.do === "subscribe" ? "operator" : "lead", "update", {
    bulletinId,
    action: step.do,
    ...more[step.do],
  });
}

const answersOf = ({ responses, critiques }) => [...responses, ...critiques];
const isRoundOpen = ({ waitingOn, escalation }) =>
  waitingOn === "subscribers" || escalation?.reason === "absent";

function expectEarnedConsensus({ resolution, subscribers, critiques, revision }) {
  if (resolution !== "consensus") return;
  for (const agentId of subscribers) {
    const counted = critiques.find(
      (each) => each.agentId === agentId && each.revision === revision && !each.late,
    );
    expect(["align", "abstain"]).toContain(counted?.position);
  }
}

function expectEveryObjection(bulletin) {
  if (bulletin.outcome === null) return;
  for (const agentId of AGENTS) {
    const latest = answersOf(bulletin)
      .filter((each) => each.agentId === agentId && each.position !== "abstain")
      .toSorted((a, b) => a.revision - b.revision)
      .at(-1);
    if (["oppose", "partial"].includes(latest?.position)) expect(bulletin.outcome).toContain(latest.body);
  }
}

/** Tracks, from the operator's view alone, which answers were given in a round that has not ended since. */
function sealKeeper() {
  const seen = new Set();
  let sealed = [];
  let round = "discussion";
  return (bulletin) => {
    const fresh = answersOf(bulletin).filter(({ body }) => !seen.has(body));
    for (const { body } of fresh) seen.add(body);
    if (!isRoundOpen(bulletin) || bulletin.round !== round) sealed = [];
    round = bulletin.round;
    if (isRoundOpen(bulletin)) {
      const current = answersOf(bulletin).filter(({ revision }) => revision === bulletin.revision);
      sealed = [...new Set([...sealed, ...[...fresh, ...current].filter((each) => each.round === round)])];
    }
    return sealed;
  };
}

async function everyReadOf(world, bulletinId, reader, markers) {
  const reads = [{ bulletinId }, {}, { status: "all" }];
  const results = await Promise.all(reads.map((args) => world.ok(reader, "list", args)));
  const hits =
    markers.length === 0 ? [] : (await world.ok(reader, "list", { search: markers.at(-1) })).bulletins;
  return { text: JSON.stringify(results), hits };
}

it("keeps its promises over random orders of commands and clock moves", async () => {
  const world = testBoard({ settings: { maxPostsPerHour: 10_000 } });
  const endings = new Set();
  let count = 0;
  let sealedChecks = 0;

  const property = fc.asyncProperty(aStory, async ({ protocol, size, steps }) => {
    const bulletinId = await world.post({
      protocol,
      subscribers: AGENTS.slice(0, size),
      topic: `Story ${count++}`,
    });
    const sealedIn = sealKeeper();
    let resolution = null;
    for (const step of steps) {
      const result = await take(world, bulletinId, step, `said${count++}x`);
      expect(result?.code).not.toBe("internal_error");
      const bulletin = await world.show(bulletinId);
      if (resolution) expect(bulletin.resolution).toBe(resolution);
      ({ resolution } = bulletin);
      expectEarnedConsensus(bulletin);
      expectEveryObjection(bulletin);

      const reader = count % 2 ? "lead" : (step.who ?? "ada");
      const hidden = sealedIn(bulletin)
        .filter(({ agentId }) => agentId !== reader)
        .map(({ body }) => body);
      const { text, hits } = await everyReadOf(world, bulletinId, reader, hidden);
      for (const marker of hidden) expect(text).not.toContain(marker);
      expect(hits).toEqual([]);
      sealedChecks += hidden.length;
    }

    // At most: the discussion's deadline, the critique's, the poster's, then the escalation's.
    for (let wait = 0; wait < 4; wait += 1) {
      world.advance(8 * DAY);
      await world.show(bulletinId);
    }
    const last = await world.show(bulletinId);
    expect(last.status).toBe(protocol === "fyi" ? "open" : "closed");
    expectEveryObjection(last);
    endings.add(last.resolution);
  });

  await fc.assert(property, { seed: 7, numRuns: 60 });
  // The stories must reach the states that the checks are about.
  expect([...endings]).toEqual(expect.arrayContaining(["consensus", "majority", "advised", "stale"]));
  expect(sealedChecks).toBeGreaterThan(100);
});
