import { expect, it } from "vitest";
import { bearer, rawRequest, testServer } from "../../test/support/access.ts";

const QUESTION = '"topic":"T","body":"B","subscribers":["ada"]';
const DEEP = "[".repeat(100_000) + "]".repeat(100_000);

it.each([
  ["an id too long for a number", `{${QUESTION},"closedNotify":1234567890123456789}`, /in quotes/],
  ["such an id in a list", `{${QUESTION},"options":"[1234567890123456789, 2]"}`, /in quotes/],
  ["a deep list", `{${QUESTION},"options":${DEEP}}`, /must be text|nest/],
  ["a deep list given twice", `{${QUESTION},"options":${DEEP},"Options":${DEEP}}`, /twice|nest/],
  [
    "a deep object",
    `{${QUESTION},"urgent":${'{"a":'.repeat(50_000)}1${"}".repeat(50_000)}}`,
    /true or false|nest/,
  ],
])("refuses %s by name, over HTTP and MCP and in process", async (_, args, cause) => {
  const t = await testServer();
  const headers = {
    ...bearer(await t.tokenFor("lead")),
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
  };
  const send = (path, body) => rawRequest(t.url + path, { method: "POST", headers, body });
  expect(await send("/api/v1/post", args)).toEqual({ http: 400, body: expect.stringMatching(cause) });
  const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"bulletin_post","arguments":${args}}}`;
  expect(await send("/mcp", call)).toEqual({ http: 200, body: expect.stringMatching(cause) });
  expect((await t.call("lead", "post", JSON.parse(args))).message).toMatch(cause);
});
