import { describe, expect, it } from "vitest";
import { readArguments, schemaOf } from "./arguments.ts";
import { operations, TOOLS } from "../operations/index.ts";

const POST = { topic: "T", body: "B", subscribers: ["a", "b"] };
const readPost = (more) => readArguments(operations.post.fields, { ...POST, ...more });

function refusalOf(name, raw) {
  try {
    return readArguments(operations[name].fields, raw);
  } catch ({ code, message }) {
    return `${code}: ${message}`;
  }
}

describe("arguments that have one meaning", () => {
  it.each([['["a","b"]'], ["a, b"], [["a,b"]], [['["a","b"]']], [['["a"]', "b"]], [[" a ", "", "b"]]])(
    "reads the list %j",
    (subscribers) => {
      expect(readPost({ subscribers })).toEqual(POST);
    },
  );

  it.each([[null], [""], [" "], [[]], [{}]])("takes %j as unset", (unset) => {
    expect(readPost({ options: unset, urgent: unset, timeout: unset, protocol: unset, junk: unset })).toEqual(
      POST,
    );
  });

  it("reads any letter case, snake_case keys, and numbers and booleans as text", () => {
    expect(readPost({ protocol: " Consensus", round_timeout: 10, URGENT: "True", options: "[]" })).toEqual({
      ...POST,
      protocol: "consensus",
      roundTimeout: "10",
      urgent: true,
    });
    expect(readArguments(operations.list.fields, { limit: "25" })).toEqual({ limit: 25 });
  });

  it("keeps prose exactly, and commas inside an option", () => {
    const given = { body: "  two\r\nlines ", options: ["fast, cheap", "good"] };
    expect(readPost(given)).toMatchObject(given);
  });

  it("counts characters, not UTF-16 units", () => {
    expect(readPost({ topic: "🙂".repeat(300) }).topic).toHaveLength(600);
  });
});

describe("other arguments", () => {
  it.each([
    [{ protocol: "vote" }, /^invalid_argument: protocol must be one of advisory, consensus, majority, fyi/],
    [{ protocl: "fyi" }, /^invalid_argument: .*Did you mean protocol/],
    [{ urgent: "very" }, /urgent must be true or false/],
    [{ timeout: "soon" }, /timeout must be a number of minutes/],
    [{ timeout: -1 }, /timeout must be/],
    [{ body: { a: 1 } }, /body must be text/],
    [{ body: "a\0b" }, /NUL/],
    [{ subscribers: "[a" }, /subscribers must be a list/],
    [{ subscribers: [{ id: "a" }] }, /Each of subscribers must be text/],
    [{ subscribers: "," }, /^missing_argument: subscribers/],
    [{ parentId: "a", parent_id: "b" }, /parentId was given twice/],
    [{ topic: "x".repeat(301) }, /^limit_exceeded: topic .* 300 characters/],
    [{ body: "x".repeat(100_001) }, /^limit_exceeded: body .* 100,000/],
  ])("refuses %#", (more, expected) => {
    expect(refusalOf("post", { ...POST, ...more })).toMatch(expected);
  });

  it.each([
    ["list", { limit: 201 }, /limit is over its limit of 200/],
    ["list", { limit: 1.5 }, /whole number/],
    ["list", { search: "x".repeat(1001) }, /1,000/],
    ["list", "open", /must be an object/],
    ["respond", { bulletinId: "b", response: "r", reservations: "x".repeat(10_001) }, /10,000/],
    ["respond", { bulletinId: "b", response: "r", agentId: "bo" }, /no argument "agentId"/],
    ["update", { bulletinId: "b" }, /one of: subscribe, amend, contest, accept, withdraw, fulfill/],
  ])("refuses %s %#", (name, raw, expected) => {
    expect(refusalOf(name, raw)).toMatch(expected);
  });
});

it.each(TOOLS)("publishes a flat schema for %s", (name) => {
  const schema = schemaOf(operations[name].fields);
  expect(JSON.stringify(schema)).not.toMatch(/"(anyOf|oneOf|allOf|const|\$ref)"|"type":\[/);
  for (const { description } of Object.values(schema.properties)) expect(description).not.toBe("");
});
