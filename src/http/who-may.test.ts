import { describe, expect, it } from "vitest";
import { operations, TOOLS } from "../board/operations/index.ts";
import { bearer, httpTransport, listen, mcpClient, PATIENT, testServer } from "../../test/support/access.ts";

const SEALED = "zanzibar";
const PRIVATE = "quixotic";
const boards = { vault: { members: ["lead", "ada", "bo", "cy", "dee", "peer"] } };

/**
 * Two bulletins in mid-round, each with two sealed objections and so a dissent alert. `peer` is on both
 * rosters, and `outsider` is no member of the board that holds `hidden`.
 */
async function scene() {
  const t = await testServer({ settings: { boards } });
  const subscribers = ["ada", "bo", "cy", "dee", "peer"];
  const hidden = await t.post({
    subscribers,
    board: "vault",
    topic: `Plan ${PRIVATE}?`,
    body: `Plan ${PRIVATE}.`,
  });
  const open = await t.post({ subscribers, topic: "Plan in public?" });
  for (const bulletinId of [hidden, open])
    for (const who of ["ada", "bo"])
      await t.respond(who, bulletinId, "oppose", { response: `Plan ${SEALED}` });
  const revoked = await t.mint("operator");
  await t.revoke(revoked.id);
  const tokens = { nobody: "", revoked: revoked.token };
  for (const who of ["peer", "outsider", "operator"]) tokens[who] = await t.tokenFor(who);
  return { ...t, hidden, open, tokens };
}

const answer = { position: "align", response: "Fine." };

/** The operation, its arguments, and the code (or "ok") for: another agent, a non-member, an operator. */
const rowsFor = (bulletinId) => [
  [
    "post",
    { topic: "Plan?", body: "Plan.", subscribers: ["ada"], board: "vault" },
    "ok",
    "unknown_board",
    "ok",
  ],
  [
    "post",
    { topic: "Plan?", body: "Plan.", subscribers: ["ada"], parentId: bulletinId },
    "ok",
    "unknown_bulletin",
    "ok",
  ],
  ["post", { topic: "Plan now?", body: "Plan.", subscribers: ["ada"] }, "ok", "ok", "ok"],
  ["list", { bulletinId }, "ok", "unknown_bulletin", "ok"],
  ["list", { bulletinId: bulletinId.slice(-13) }, "ok", "unknown_bulletin", "ok"],
  ["list", { board: "vault" }, "ok", "unknown_board", "ok"],
  ["list", {}, "ok", "ok", "ok"],
  ["list", { status: "all" }, "ok", "ok", "ok"],
  ["list", { search: "plan" }, "ok", "ok", "ok"],
  ["list", { conditions: true }, "ok", "ok", "ok"],
  ["wait", { bulletinId, timeout: "1ms" }, "ok", "unknown_bulletin", "ok"],
  ["wait", { timeout: "1ms" }, "ok", "ok", "ok"],
  ["stats", {}, "ok", "ok", "ok"],
  ["stats", { board: "vault" }, "ok", "unknown_board", "ok"],
  ["export", {}, "ok", "ok", "ok"],
  ["export", { board: "vault" }, "ok", "unknown_board", "ok"],
  [
    "respond",
    { bulletinId, ...answer, agentId: "cy" },
    "invalid_argument",
    "invalid_argument",
    "invalid_argument",
  ],
  ["respond", { bulletinId, ...answer }, "ok", "unknown_bulletin", "not_subscribed"],
  ["critique", { bulletinId, ...answer }, "wrong_round", "unknown_bulletin", "not_subscribed"],
  ["update", { bulletinId, action: "amend", body: "Another." }, "forbidden", "unknown_bulletin", "ok"],
  ["timeline", { bulletinId }, "forbidden", "forbidden", "ok"],
  ["outbox", {}, "forbidden", "forbidden", "ok"],
  ["overview", {}, "forbidden", "forbidden", "ok"],
  ["resend", { all: true }, "forbidden", "forbidden", "ok"],
  ["remember", { text: "Keep the orders." }, "forbidden", "forbidden", "ok"],
  ["forget", { id: 1 }, "forbidden", "forbidden", "ok"],
  ["pause", {}, "forbidden", "forbidden", "ok"],
  ["resume", {}, "forbidden", "forbidden", "ok"],
  ["retry", { bulletinId }, "forbidden", "forbidden", "ok"],
  ["unsubscribe", { bulletinId, subscribers: ["dee"] }, "forbidden", "forbidden", "ok"],
  ["rule", { bulletinId, verdict: "approve", reason: "Go.", revision: 2 }, "forbidden", "forbidden", "ok"],
  ["erase", { bulletinId }, "forbidden", "forbidden", "ok"],
];

const COLUMNS = ["peer", "outsider", "operator"];

function expectNoLeak(t, who, args, result) {
  if (who === "operator") return;
  const said = JSON.stringify(result);
  expect(said).not.toContain(SEALED);
  expect(said).not.toMatch(/"position":"oppose"|"oppose":[1-9]|dissent_alerted/);
  if (who !== "outsider") return;
  expect(said).not.toContain(PRIVATE);
  // A refusal may repeat what the caller typed.
  for (const name of [t.hidden.slice(-13), "vault"])
    if (!JSON.stringify(args).includes(name)) expect(said).not.toContain(name);
}

it("has a row for every operation", () => {
  expect(new Set(rowsFor("").map(([name]) => name))).toEqual(new Set(Object.keys(operations)));
});

describe.each(["nobody", "revoked"])("%s", (who) => {
  it("is refused on every path but /healthz", async () => {
    const t = await scene();
    const before = await t.show(t.hidden);
    const paths = [...Object.keys(operations), "events", "whoami", "sign-out", "openapi.json"];
    for (const path of [...paths.map((name) => `/api/v1/${name}`), "/mcp"]) {
      for (const method of ["GET", "POST"]) {
        const response = await fetch(t.url + path, { method, headers: bearer(t.tokens[who]) });
        expect([path, response.status, (await response.json()).code]).toEqual([path, 401, "unauthorized"]);
        expect(response.headers.get("www-authenticate")).toMatch(/^Bearer/);
      }
    }
    expect((await fetch(`${t.url}/healthz`)).status).toBe(200);
    expect(await t.show(t.hidden)).toEqual(before);
  });
});

describe.each(COLUMNS)("%s", (who) => {
  const rowsOf = (t) => [
    ["list", { bulletinId: t.open }, "ok"],
    ...rowsFor(t.hidden).map(([name, args, ...codes]) => [name, args, codes[COLUMNS.indexOf(who)]]),
  ];

  it("gets its due from every operation of the API", async () => {
    const t = await scene();
    for (const [name, args, code] of rowsOf(t)) {
      const results = [await t.api(t.tokens[who], name, args)];
      if (operations[name].readOnly)
        results.push(
          await t.api(t.tokens[who], `${name}?${new URLSearchParams(args)}`, {}, { method: "GET" }),
        );
      for (const result of results) {
        expect([name, args, result.code ?? "ok"]).toEqual([name, args, code]);
        expectNoLeak(t, who, args, result);
      }
    }
    const authors = (await t.show(t.hidden)).responses.map(({ agentId }) => agentId);
    expect(authors).toEqual(who === "peer" ? ["ada", "bo", "peer"] : ["ada", "bo"]);
  });

  it("gets the same from every MCP tool, and no operator's tool", async () => {
    const t = await scene();
    const client = await mcpClient(httpTransport(t.url, t.tokens[who]));
    for (const [name, args, code] of rowsOf(t)) {
      const calling = client.callTool({ name: `bulletin_${name}`, arguments: args });
      if (![...TOOLS, "wait"].includes(name)) {
        await expect(calling).rejects.toThrow(/no such tool/);
        continue;
      }
      const result = await calling;
      expect([name, args, result.structuredContent.code ?? "ok"]).toEqual([name, args, code]);
      expectNoLeak(t, who, args, result);
    }
  });

  it("hears its due on the event stream", async () => {
    const t = await scene();
    const stream = await listen(t.url, t.tokens[who], {}, "?after=0");
    await t.respond("cy", t.hidden, "oppose");
    await t.respond("cy", t.open, "oppose");
    await expect.poll(() => stream.changes().length, PATIENT).toBe(who === "outsider" ? 4 : 8);
    expectNoLeak(t, who, {}, stream.changes());
    expect(/oppose/.test(stream.heard())).toBe(who === "operator");
    expect(/dissent_alerted/.test(stream.heard())).toBe(who === "operator");
  });
});

it("shows an operator what the agents were not shown", async () => {
  const t = await scene();
  const said = JSON.stringify(await t.api(t.tokens.operator, "list", { bulletinId: t.hidden }));
  for (const text of [SEALED, PRIVATE, '"position":"oppose"', '"oppose":2']) expect(said).toContain(text);
});

it("stops streaming a board to an agent who is taken off it", async () => {
  const t = await scene();
  const stream = await listen(t.url, t.tokens.peer);
  t.configure({ boards: { vault: { members: ["lead", "cy"] } } });
  await t.respond("cy", t.hidden, "align");
  await t.respond("cy", t.open, "align");
  await expect.poll(() => stream.changes().map(({ bulletinId }) => bulletinId), PATIENT).toEqual([t.open]);
});
