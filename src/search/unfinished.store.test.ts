import { expect, it } from "vitest";
import { searchBoard } from "../../test/support/search.ts";

it("takes any word as a prefix, after whole words, and marks the word that it found", async () => {
  const t = searchBoard();
  const whole = await t.post({ topic: "Item", body: "Tune postgres tonight" });
  const longer = await t.post({ topic: "Item", body: "Tune PostgreSQL tonight" });
  await t.post({ topic: "Item", body: "Tune the postgraduate course" });

  const { bulletins } = await t.search("tune Postgres");
  expect(bulletins.map(({ id }) => id)).toEqual([whole, longer]);
  expect(bulletins[1].snippet.slice(...bulletins[1].match.highlights[1])).toBe("PostgreSQL");
  expect(await t.ids("postgres tune")).toEqual([whole, longer]);
  for (const finished of ['"postgres"', "postgres?"])
    expect(await t.ids(finished), finished).toEqual([whole]);
  expect(await t.ids("po")).toEqual([]);
});

it("finds a word at every letter as it is typed, and guesses only when nothing else is found", async () => {
  const t = searchBoard();
  const words = [
    "migration",
    "deployment",
    "caching",
    "accessibility",
    "dependency",
    "authorization",
    "successfully",
    "Überprüfung",
    "миграция",
  ];
  const id = await t.post({ topic: "Item", body: `${words.join(" ")} tax` });
  for (const word of words) {
    for (let length = 3; length <= word.length; length += 1)
      expect(await t.ids(word.slice(0, length)), word.slice(0, length)).toEqual([id]);
  }
  const taxi = await t.post({ topic: "Item", body: "Take a taxi" });
  expect(await t.ids("taxi")).toEqual([taxi]);
});

it("finds no sealed answer by a prefix", async () => {
  const t = searchBoard();
  const id = await t.post();
  await t.respond("ada", id, "oppose", { response: "PostgreSQL is down" });
  expect([await t.ids("postgres", "bo"), await t.ids("postgres", "ada")]).toEqual([[], [id]]);
});

it("finds a bulletin by its id, first and once, past the filters but within the reader's boards", async () => {
  const t = searchBoard({ boards: { private: { members: ["lead", "ada"] } } });
  const id = await t.post({ id: "blt-7f3a9c", topic: "Secret", board: "private", subscribers: ["ada"] });
  const mention = await t.post({ topic: "Later", body: `As ${id} said` });

  for (const typed of [id, ` \`${id}\`.`, id.toUpperCase(), "7f3a9c"])
    expect(await t.ids(typed), typed).toEqual([id, mention]);
  const first = await t.search(id, "operator", { limit: 1 });
  expect(first.bulletins).toMatchObject([{ id, snippet: "Secret" }]);
  expect(await t.ids(id, "operator", { cursor: first.nextCursor })).toEqual([mention]);
  expect(await t.ids(id, "bo")).toEqual([mention]);
  expect(await t.ids(id, "operator", { status: "closed", board: "general" })).toEqual([id]);
  expect(await t.ids("7f3a9c", "operator", { status: "closed" })).toEqual([]);
});
