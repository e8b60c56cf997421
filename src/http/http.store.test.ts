import { once } from "node:events";
import { request } from "node:http";
import { json } from "node:stream/consumers";
import { Validator } from "@seriousme/openapi-schema-validator";
import { Value } from "typebox/value";
import { describe, expect, it } from "vitest";
import { operations } from "../board/operations/index.ts";
import { startServer } from "./server.ts";
import { MINUTE } from "../../test/support/board.ts";
import { bearer, listen, PATIENT, rawRequest, testServer } from "../../test/support/access.ts";

const QUESTION = { topic: "Ship it?", body: "The plan.", subscribers: ["ada"], protocol: "majority" };
const GET = { method: "GET" };

describe("the API", () => {
  it("acts as the token's holder, and gives the tool's result", async () => {
    const t = await testServer();
    const { bulletinId, http } = await t.api(await t.tokenFor("lead"), "post", QUESTION);
    expect(http).toBe(200);
    const answer = { bulletin_id: bulletinId, position: "ALIGN", response: "Yes." };
    expect(await t.api(await t.tokenFor("ada"), "respond", answer)).toMatchObject({ counted: true });
    const read = await t.api(await t.tokenFor("bo"), `list?bulletinId=${bulletinId}`, {}, GET);
    expect(read).toMatchObject(await t.ok("bo", "list", { bulletinId }));
    expect(read.bulletins[0]).toMatchObject({ createdBy: "lead", approved: true });
  });

  it.each([
    ["a missing argument", "post", { body: "{}" }, 400, "missing_argument"],
    ["broken JSON", "post", { body: "{" }, 400, "invalid_json"],
    [
      "bytes that are not UTF-8",
      "list",
      { body: Buffer.from('{"search":"\xe9"}', "latin1") },
      400,
      "invalid_json",
    ],
    ["a list for a body", "post", { body: "[1]" }, 400, "invalid_argument"],
    ["arguments in a POST's URL", "list?status=all", {}, 400, "invalid_argument"],
    ["an unknown bulletin", "list?bulletinId=nope", GET, 404, "unknown_bulletin"],
    ["an unknown operation", "constructor", {}, 404, "not_found"],
    ["a write by GET", "pause", GET, 405, "method_not_allowed"],
    ["a bad event id", "events?after=x", GET, 400, "invalid_argument"],
    ["a body over 5 MB", "post", { body: " ".repeat(5 * 1024 * 1024 + 1) }, 413, "body_too_large"],
    ["an empty body", "list", { body: "" }, 200, undefined],
    ["a byte order mark", "list", { body: '\ufeff{"status": "all"}\r\n' }, 200, undefined],
  ])("answers %s", async (_, path, init, http, code) => {
    const t = await testServer();
    const result = await t.api(await t.tokenFor("operator"), path, {}, init);
    expect([result.http, result.code]).toEqual([http, code]);
  });

  it("refuses a body over 5 MB that gives no length", async () => {
    const t = await testServer();
    const headers = { ...bearer(await t.tokenFor("ada")), "transfer-encoding": "chunked" };
    const body = " ".repeat(5 * 1024 * 1024 + 1);
    expect((await rawRequest(`${t.url}/mcp`, { method: "POST", headers, body })).http).toBe(413);
  });

  it("reads a body that comes in chunks, for the API and for MCP", async () => {
    const t = await testServer();
    const headers = {
      ...bearer(await t.tokenFor("lead")),
      "transfer-encoding": "chunked",
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    };
    const send = (path, body) =>
      rawRequest(t.url + path, { method: "POST", headers, body: JSON.stringify(body) });
    const { bulletinId } = JSON.parse((await send("/api/v1/post", QUESTION)).body);
    const params = { name: "bulletin_list", arguments: { bulletinId } };
    expect((await send("/mcp", { jsonrpc: "2.0", id: 1, method: "tools/call", params })).body).toContain(
      "The plan.",
    );
  });

  it("takes a POST with no body and no length, as curl -X POST sends it", async () => {
    const t = await testServer();
    const outgoing = request(`${t.url}/api/v1/pause`, {
      method: "POST",
      headers: bearer(await t.tokenFor("operator")),
    });
    for (const name of ["content-length", "transfer-encoding"]) outgoing.removeHeader(name);
    const [response] = await once(outgoing.end(), "response");
    expect(await json(response)).toMatchObject({ status: "ok", paused: true });
  });

  it.each(["blt-1", "Q3 计划"])("counts a post made for a wake on %s as a child", async (id) => {
    const t = await testServer();
    const { bulletinId: parentId } = await t.ok("operator", "post", { ...QUESTION, id });
    const headers = { "Bulletin-Cause": encodeURIComponent(id) };
    const child = await t.api(await t.tokenFor("bo"), "post", QUESTION, { headers });
    expect(await t.show(child.bulletinId)).toMatchObject({ parentId });
  });

  it("publishes a valid OpenAPI document that its results fit", async () => {
    const t = await testServer();
    const token = await t.tokenFor("operator");
    const { http: _, headers: __, ...document } = await t.api(token, "openapi.json", {}, GET);
    expect(await new Validator().validate(document)).toEqual({ valid: true });
    for (const name of Object.keys(operations)) expect(document.paths).toHaveProperty([`/api/v1/${name}`]);
    const bulletinId = await t.post();
    for (const [name, args] of Object.entries({
      post: QUESTION,
      list: { bulletinId },
      timeline: { bulletinId },
    })) {
      const { schema } = document.paths[`/api/v1/${name}`].post.responses[200].content["application/json"];
      expect(Value.Errors(schema, await t.api(token, name, args))).toEqual([]);
    }
  });
});

describe("the guards", () => {
  it.each([
    [{ host: "localhost:1" }, 200],
    [{ host: "[::1]:1" }, 200],
    [{ host: "Board.Example" }, 200],
    [{ host: "other.example" }, 403],
    [{ host: "127.0.0.1.other.example" }, 403],
    [{ host: "localhost:1", origin: "http://localhost:1" }, 200],
    [{ host: "localhost:1", origin: "https://board.example" }, 200],
    [{ host: "localhost:1", origin: "http://localhost:2" }, 403],
    [{ origin: "https://other.example" }, 403],
    [{ origin: "null" }, 403],
  ])("answers the headers %o with %i", async (headers, http) => {
    const t = await testServer({ server: { allowedHosts: ["board.example"] } });
    const all = { ...headers, ...bearer(await t.tokenFor("ada")) };
    for (const path of ["/healthz", "/api/v1/list"])
      expect((await rawRequest(t.url + path, { headers: all })).http).toBe(http);
  });

  it("limits each token by itself, until the minute ends", async () => {
    const t = await testServer({ server: { rateLimit: 2 } });
    const [ada, bo] = [await t.tokenFor("ada"), await t.tokenFor("bo")];
    const statuses = [];
    for (const token of [ada, ada, ada, "", "", "", bo]) statuses.push((await t.api(token, "list")).http);
    expect(statuses).toEqual([200, 200, 429, 401, 401, 429, 200]);
    expect((await t.api(ada, "list")).headers.get("retry-after")).toBe("60");
    t.advance(MINUTE);
    expect((await t.api(ada, "list")).http).toBe(200);
  });

  it("stops taking a token that has expired or signed out", async () => {
    const t = await testServer();
    const [{ token: brief }, leaving] = [await t.mint("ada", MINUTE), await t.tokenFor("ada")];
    expect(await t.api(brief, "whoami", {}, GET)).toMatchObject({ kind: "agent", id: "ada" });
    t.advance(MINUTE);
    await t.api(leaving, "sign-out");
    for (const token of [brief, leaving]) expect((await t.api(token, "list")).http).toBe(401);
  });

  it("logs who called what, and no token or argument", async () => {
    const t = await testServer();
    const { id, token } = await t.mint("ada");
    await t.api(token, "list?search=confidential", {}, GET);
    await t.api(token, token);
    expect(t.logged[0]).toMatchObject({
      route: "/api/v1/list",
      status: 200,
      actor: "agent:ada",
      tokenId: id,
    });
    expect(JSON.stringify(t.logged)).not.toMatch(new RegExp(`confidential|${token}`));
  });

  it("says when its port is taken, and when its database is gone", async () => {
    const t = await testServer();
    const port = Number(new URL(t.url).port);
    await expect(startServer({ board: t.board, port })).rejects.toMatchObject({ code: "cannot_listen" });
    await t.board.close();
    expect((await fetch(`${t.url}/healthz`)).status).toBe(503);
    expect(await t.api("any", "list")).toMatchObject({ http: 503, code: "board_closed" });
  });
});

/** Resolves once a wait has begun, which is when it first watches the store. */
function nextWait({ board: { store } }) {
  const { watch } = store;
  return new Promise((resolve) => {
    store.watch = (listener) => (resolve(), watch(listener));
  });
}

describe("waiting", () => {
  const mcpWait = {
    jsonrpc: "2.0",
    id: 1,
    method: "tools/call",
    params: { name: "bulletin_wait", arguments: { timeout: "10m" } },
  };

  it.each([
    ["/api/v1/wait?timeout=10m", {}],
    ["/api/v1/events", {}],
    ["/mcp", { method: "POST", body: JSON.stringify(mcpWait) }],
  ])("at %s ends when the client leaves", async (path, init) => {
    const t = await testServer();
    const { watch } = t.board.store;
    let watchers = 0;
    t.board.store.watch = (listener) => {
      const unwatch = watch(listener);
      watchers += 1;
      return () => ((watchers -= 1), unwatch());
    };
    const types = { accept: "application/json, text/event-stream", "content-type": "application/json" };
    const headers = { ...bearer(await t.tokenFor("ada")), ...types };
    const leaving = new AbortController();
    const asked = fetch(t.url + path, { ...init, headers, signal: leaving.signal }).then((response) =>
      response.text(),
    );
    await expect.poll(() => watchers, PATIENT).toBe(1);
    leaving.abort();
    await expect(asked).rejects.toThrow(/abort/);
    await expect.poll(() => watchers, PATIENT).toBe(0);
  });

  it("is refused past 100 at once, for that token alone", async () => {
    const t = await testServer();
    const token = await t.tokenFor("ada");
    await Promise.all(Array.from({ length: 100 }, () => listen(t.url, token)));
    expect(await t.api(token, "wait")).toMatchObject({ http: 429, code: "rate_limited" });
    expect((await t.api(token, "events", {}, GET)).http).toBe(429);
    expect((await t.api(token, "list")).http).toBe(200);
    expect((await t.api(await t.tokenFor("bo"), "wait", { timeout: "1ms" })).http).toBe(200);
  });

  it("returns with the outcome, or with what the caller owes", async () => {
    const t = await testServer();
    let begun = nextWait(t);
    const owed = t.api(await t.tokenFor("ada"), "wait");
    await begun;
    const bulletinId = await t.post(QUESTION);
    expect(await owed).toMatchObject({ timedOut: false, bulletins: [{ id: bulletinId }] });
    begun = nextWait(t);
    const outcome = t.api(await t.tokenFor("lead"), "wait", { bulletinId });
    await begun;
    await t.respond("ada", bulletinId, "align");
    expect(await outcome).toMatchObject({ timedOut: false, bulletins: [{ approved: true }] });
  });

  it("gives nothing to a token revoked meanwhile", async () => {
    const t = await testServer();
    const { id, token } = await t.mint("ada");
    const begun = nextWait(t);
    const waiting = t.api(token, "wait");
    await begun;
    await t.revoke(id);
    await t.post();
    expect(await waiting).toMatchObject({ http: 401, code: "unauthorized" });
  });

  it("is answered, and streams are ended, when the server stops", async () => {
    const t = await testServer();
    const token = await t.tokenFor("ada");
    const begun = nextWait(t);
    const waiting = t.api(token, "wait", { timeout: "10m" });
    await begun;
    const stream = await listen(t.url, token);
    await t.server.close();
    expect(await waiting).toMatchObject({ http: 200, timedOut: true });
    await stream.ended;
  });
});

describe("the event stream", () => {
  it("starts from now, and resumes after an id with nothing lost or repeated", async () => {
    const t = await testServer();
    const token = await t.tokenFor("operator");
    await t.post({ topic: "Earlier" });
    const live = await listen(t.url, token);
    const bulletinId = await t.post(QUESTION);
    await t.respond("ada", bulletinId, "align");
    await expect.poll(() => live.changes().length, PATIENT).toBe(2);
    const [posted, answered] = live.changes();
    expect(posted).toMatchObject({ bulletinId, board: "general", events: [{ type: "posted" }] });
    expect(answered.events).toMatchObject([
      { agentId: "ada", position: "align" },
      { resolution: "majority" },
    ]);

    const resumed = await listen(t.url, token, { "Last-Event-ID": posted.id }, "?after=0");
    await expect.poll(resumed.changes, PATIENT).toEqual([answered]);
  });

  it("replays more than a page, in order", async () => {
    const t = await testServer();
    const subscribers = Array.from({ length: 210 }, (_, index) => `agent${index}`);
    const bulletinId = await t.post({ subscribers, protocol: "fyi" });
    for (const agentId of subscribers) await t.respond(agentId, bulletinId, "align");
    const stream = await listen(t.url, await t.tokenFor("lead"), {}, "?after=1");
    await expect
      .poll(() => stream.changes().map(({ events }) => events[0].agentId), PATIENT)
      .toEqual(subscribers);
  });

  it("reports a deadline that passes with nobody acting", async () => {
    const t = await testServer();
    await t.post();
    const stream = await listen(t.url, await t.tokenFor("lead"));
    t.advance(31 * MINUTE);
    await expect
      .poll(stream.changes, PATIENT)
      .toMatchObject([{ events: [{ type: "escalated", reason: "absent" }] }]);
  });

  it("ends when its token is revoked, before any later change", async () => {
    const t = await testServer();
    const { id, token } = await t.mint("operator");
    const stream = await listen(t.url, token);
    await t.revoke(id);
    await t.post();
    await stream.ended;
    expect(stream.changes()).toEqual([]);
  });
});
