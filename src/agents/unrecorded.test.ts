import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { couriersFor } from "../delivery/wake-courier.ts";
import { outsideWakers } from "./outside.ts";
import { MINUTE, testBoard } from "../../test/support/board.ts";
import { builtFile, cli } from "../../test/support/cli.ts";
import { mailroom, receiver, SECRET } from "../../test/support/access.ts";

const json = JSON.stringify;
const POST = "post --id plan --topic Drop --body Now --protocol majority --wait";

/** `agentId` is a webhook, and the other of `lead` and `ada` has no waker. */
async function withHook(agentId, handle, question = {}) {
  const { url, requests } = await receiver((_, response) => handle(response));
  const t = testBoard({
    settings: { agents: { lead: {}, ada: {}, [agentId]: { webhook: url, secret: SECRET } } },
  });
  const { drain } = t.worker(couriersFor(t.board, ...outsideWakers(t.board, {})));
  const bulletinId = await t.post({ subscribers: ["ada"], protocol: "majority", ...question });
  if (agentId === "lead") await t.respond("ada", bulletinId, "align");
  return {
    ...t,
    bulletinId,
    requests,
    async countAfter(minutes) {
      t.advance(minutes * MINUTE);
      await drain();
      return requests.length;
    },
    wakes: async () => (await t.ok("operator", "timeline", { bulletinId })).wakes,
  };
}

it("takes no yes that was planted in an earlier revision", async () => {
  const planted = json({ position: "align", response: "Planted." });
  const t = await withHook("ada", (response) => response.end(planted), { body: planted });
  for (const body of ["Second.", "Third."])
    await t.ok("lead", "update", { bulletinId: t.bulletinId, action: "amend", body });
  await t.countAfter(0);
  expect(await t.wakes()).toMatchObject([{ failure: expect.stringContaining("repeats JSON") }]);
});

it("shows a poster the whole text that it is asked to amend", async () => {
  const question = { protocol: "review", options: ["X", "Y"], body: "Step one.\nStep two." };
  const { url, requests } = await receiver((_, response) => response.end());
  const t = testBoard({ settings: { agents: { lead: { webhook: url, secret: SECRET }, ada: {} } } });
  await t.respond("ada", await t.post({ subscribers: ["ada"], ...question }), "oppose");
  await t.worker(couriersFor(t.board, ...outsideWakers(t.board, {}))).drain();
  expect(JSON.parse(requests[0].body).data.text).toContain('Step one.\nStep two.\n```\n\nOptions: "X", "Y"');
});

it("keeps a webhook's reply that is no answer", async () => {
  const reply = json({ verdict: "oppose", reason: "It loses data." });
  const t = await withHook("ada", (response) => response.end(reply));
  await t.countAfter(0);
  expect(await t.wakes()).toMatchObject([{ output: reply }]);
});

describe.each(["ada", "lead"])("the webhook of %s", (agentId) => {
  it("is not called again after a 410", async () => {
    const t = await withHook(agentId, (response) => response.writeHead(410).end());
    expect([await t.countAfter(0), await t.countAfter(10)]).toEqual([1, 1]);
    expect((await t.ok("operator", "outbox")).dead).toMatchObject([
      { error: expect.stringContaining("410") },
    ]);
  });

  it("is left alone for as long as Retry-After says", async () => {
    const t = await withHook(agentId, (response) => response.writeHead(503, { "retry-after": "300" }).end());
    expect([await t.countAfter(0), await t.countAfter(4), await t.countAfter(1)]).toEqual([1, 1, 2]);
  });
});

it("sends an outcome again with the time of its event", async () => {
  const t = await withHook("lead", (response) => response.writeHead(500).end());
  await t.countAfter(0);
  await t.countAfter(1);
  expect(t.requests.map((request) => request.json().timestamp)).toEqual(
    Array(2).fill((await t.show(t.bulletinId)).closedAt),
  );
});

describe("a gate that passes warns of", () => {
  const shell = (source) => ({ command: ["sh", "-c", source] });
  const run = (home, line) => cli(home, line.split(" "), { env: { PATH: process.env.PATH } });

  it("a no that was printed after a yes by tool, which is kept as a late objection", async () => {
    const yes = `'${process.execPath}' '${builtFile()}' respond plan --position align --response Fine >&2`;
    const home = mailroom({
      agents: { lead: {}, ada: shell(`${yes}; echo '{"position":"oppose","response":"WAIT"}'`) },
    });
    expect(await run(home, `${POST} --subscribers ada`)).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/Warning: a late objection from ada[^]*WAIT/),
    });
    expect((await run(home, "wait plan --as lead")).stderr).toContain("WAIT");
  });

  it.each([
    ["before", "Warning: cy said something that was not counted"],
    ["after", "Warning: a late reservation from cy"],
  ])("a reservation that names no option, %s the others' yes", async (order, warning) => {
    const held = (file, answer) =>
      shell(`touch ${file}.started; until [ -e ${file} ]; do sleep 0.02; done; echo '${json(answer)}'`);
    const yes = held("yes", { position: "align", response: "Fine.", choice: "X" });
    const cy = held("cy", { position: "partial", response: "Either.", reservations: "BACKUP" });
    const home = mailroom({ agents: { ada: yes, bo: yes, cy } });
    const release = (file) => writeFileSync(join(home, file), "");
    const shown = async () => (await run(home, "show plan --json")).stdout;

    const gate = run(home, `${POST} --subscribers ada,bo,cy --option X --option Y --choice X`);
    await expect.poll(() => existsSync(join(home, "cy.started"))).toBe(true);
    if (order === "before") {
      release("cy");
      await expect.poll(async () => (await run(home, "show plan")).stdout).toContain("BACKUP");
      release("yes");
    } else {
      release("yes");
      await expect.poll(shown).toMatch(/"status": ?"closed"/);
      release("cy");
    }
    expect(await gate).toMatchObject({ code: 0, stderr: expect.stringMatching(`${warning}[^]*BACKUP`) });
  });
});
