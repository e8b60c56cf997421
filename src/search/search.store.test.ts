import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { DAY } from "../../test/support/board.ts";
import { cli } from "../../test/support/cli.ts";
import { searchBoard } from "../../test/support/search.ts";

describe("search", () => {
  it("finds what holds each awkward query, and not what only resembles it", async () => {
    const t = searchBoard();
    await t.post({ topic: "Decoy", body: "js node C green blue CD CI 1 2 3 1.2.30 PROJ-12345 移迁 定 予" });
    const cases = [
      ["node.js", "We run Node.js today"],
      ["C++", "A (C++) rewrite"],
      ["blue-green", "Blue-green deploys"],
      ["CI/CD", "Our ci/cd bill"],
      ["v1.2.3", "Pin v1.2.3."],
      ["PROJ-1234", "See PROJ-1234"],
      ["what's the plan?", "So what’s the plan?"],
      ['"', 'A 27" screen'],
      ["'", "So what’s the plan?"],
      ["*", "Never select *"],
      ["%", "Up 5%"],
      ["AND", "Salt and pepper"],
      ["NEAR(", "Near enough"],
      ["迁移", "把数据库迁移到新集群"],
      ["予定", "明日の予定を決めます"],
      ["서버", "새 서버를 삽니다"],
      ["RESUME", "Her résumé"],
      ["migrations", "Start migrating"],
      ["🚀", "Go🚀"],
    ];
    const ids = [];
    // Posting a body again gives the first bulletin.
    for (const [, body] of cases) ids.push(await t.post({ topic: "Item", body }));
    for (const [at, [query]] of cases.entries()) expect(await t.ids(query), query).toEqual([ids[at]]);
  });

  it("covers every text of a bulletin, and says where the match is", async () => {
    const t = searchBoard();
    const bulletinId = await t.post({ topic: "Aardvark", body: "Badger", options: ["Camel", "Dingo"] });
    await t.ok("lead", "update", { bulletinId, action: "amend", body: "Eland", note: "Ferret" });
    const answer = { response: "Gecko", reservations: "Heron", choice: "Camel", revision: 2 };
    await t.respond("ada", bulletinId, "partial", answer);
    const ruling = { verdict: "approve", reason: "Ibis", withConditions: true, choice: "Camel", revision: 2 };
    await t.ok("operator", "rule", { bulletinId, ...ruling });
    await t.ok("ada", "update", { bulletinId, action: "fulfill", conditionId: "c1", note: "Jackal" });

    const places = {
      topic: ["Aardvark"],
      body: ["Badger", "Dingo", "Eland", "Ferret"],
      answer: ["Gecko", "Heron"],
      note: ["Ibis", "Jackal"],
    };
    for (const [place, words] of Object.entries(places)) {
      for (const word of words) {
        const [{ snippet, match }] = (await t.search(word, "bo")).bulletins;
        expect([match.in, snippet.slice(...match.highlights[0])]).toEqual([place, word]);
      }
    }
    expect(await t.ids("aardvark gecko ibis")).toEqual([bulletinId]);
  });

  it("ranks a topic over a body, and a body about the word over one that mentions it", async () => {
    const t = searchBoard();
    const topic = await t.post({ topic: "Adopt Kafka", body: "For events." });
    const about = await t.post({ topic: "Queues", body: "Kafka is fast, Kafka is dear, Kafka is ours." });
    const aside = await t.post({ topic: "Budget", body: `${"Other costs rose. ".repeat(30)}Kafka too.` });
    expect(await t.ids("kafka")).toEqual([topic, about, aside]);
  });

  it("needs every word, prefers them side by side, and keeps a phrase in order", async () => {
    const t = searchBoard();
    const together = await t.post({ body: "The connection pool is full." });
    const apart = await t.post({ body: "Pool each connection." });
    await t.post({ body: "One connection." });
    expect(await t.ids("connection pool")).toEqual([together, apart]);
    expect(await t.ids('"connection pool"')).toEqual([together]);
  });

  it("falls back on most of the words, and says so", async () => {
    const t = searchBoard();
    const id = await t.post({ topic: "Shorten log retention" });
    await t.post({ topic: "Log format" });
    expect(await t.search("what did we decide about log retention?")).toMatchObject({
      bulletins: [{ id }],
      partial: true,
    });
    expect(await t.ids('log retention "zebra"')).toEqual([]);
  });

  it("finds a phrase at the very end of the longest texts", async () => {
    const t = searchBoard();
    const id = await t.post({ protocol: "fyi" });
    for (const agent of ["ada", "bo", "cy"]) {
      await t.respond(agent, id, "align", { response: `${"x ".repeat(49_900)}signed ${agent}` });
    }
    for (const agent of ["ada", "bo", "cy"]) {
      const { bulletins } = await t.search(`"signed ${agent}"`);
      expect(bulletins[0].snippet).toMatch(new RegExp(`^….* signed ${agent}$`));
    }
  });

  it("gives results or an empty list for any Unicode query", async () => {
    const t = searchBoard();
    await t.post({ body: 'a b "c" * 100% AND 数' });
    const syntax = fc.constantFrom(
      ..."ab \"'*^%_\\:(){},-+数\0\ue000\u0301",
      "\ud800",
      " AND ",
      " OR ",
      "NEAR",
    );
    const query = fc.oneof(
      ...["binary", "grapheme", syntax].map((unit) => fc.string({ unit, maxLength: 40 })),
    );
    await fc.assert(
      fc.asyncProperty(query, async (text) => {
        expect((await t.search(text, "ada")).bulletins).toBeInstanceOf(Array);
      }),
      { seed: 5, numRuns: 300, examples: [["\ufdfa".repeat(1000)], ["数".repeat(1000)], ["a-".repeat(500)]] },
    );
  });

  it("finds old exact matches behind hundreds of newer ones, and pages through every match once", async () => {
    const t = searchBoard();
    const exact = await t.post({ topic: "Cache policy", body: "Old." });
    const phrase = await t.post({ topic: "Other", body: "Our cache policy is old." });
    const scattered = await t.post({ topic: "Cache", body: "Policy." });
    const newer = await t.postMany(420, (n) => ({ topic: `Policy ${n} on the cache`, body: "New." }));
    expect((await t.ids("cache policy")).slice(0, 2)).toEqual([exact, phrase]);

    const seen = [];
    let cursor;
    do {
      const page = await t.search("cache policy", "operator", { limit: 90, cursor });
      seen.push(...page.bulletins.map(({ id }) => id));
      cursor = page.nextCursor;
    } while (cursor);
    expect(seen.toSorted()).toEqual([exact, phrase, scattered, ...newer].toSorted());

    expect(await t.ids("cache", "operator", { protocol: "advisory" })).toHaveLength(3);
    const again = await t.ok("lead", "post", { topic: "Cache policy", body: "Old!", subscribers: ["ada"] });
    expect(again.related[0].id).toBe(exact);
  });
});

describe("filters", () => {
  async function twoBulletins() {
    const t = searchBoard({ boards: { ops: {} } });
    const old = await t.post({ board: "ops", protocol: "majority", subscribers: ["ada"] }, "bo");
    await t.respond("ada", old, "oppose");
    t.advance(3 * DAY);
    return { t, old, recent: await t.post({ subscribers: ["cy"], body: "Another matter." }) };
  }

  it("narrow a search and a plain list alike", async () => {
    const { t, old, recent } = await twoBulletins();
    for (const [filter, expected] of [
      [{ board: "OPS", status: "all" }, [old]],
      [{ status: "open" }, [recent]],
      [{ status: "closed" }, [old]],
      [{ protocol: "advisory" }, [recent]],
      [{ resolution: "Rejected" }, [old]],
      [{ agent: "Ada" }, [old]],
      [{ agent: "lead" }, [recent]],
      [{ since: "1d" }, [recent]],
      [{ since: "2030-01-08" }, [recent]],
      [{ until: "2030-01-07" }, [old]],
      [{ until: "2030-01-07T12:30+01:00" }, []],
    ]) {
      for (const search of ["ship", undefined]) {
        expect(await t.ids(search, "operator", filter), JSON.stringify(filter)).toEqual(expected);
      }
    }
    const first = await t.ok("operator", "list", { since: "9d", limit: 1 });
    const second = await t.ok("operator", "list", { since: "9d", limit: 1, cursor: first.nextCursor });
    expect([first.bulletins[0].id, second.bulletins[0].id, second.nextCursor]).toEqual([recent, old, null]);
  });

  it.each([
    [{ since: "2030-02-30" }, "since must be a date"],
    [{ since: "2030" }, "since must be a date"],
    [{ until: "01/02/2030" }, "until must be a date"],
    [{ since: "1d", until: "2d" }, "Swap them"],
    [{ cursor: "p0-3" }, "cursor is not one"],
  ])("refuse %j", async (args, words) => {
    const result = await searchBoard().call("ada", "list", { search: "x", ...args });
    expect(result).toMatchObject({ code: "invalid_argument", message: expect.stringContaining(words) });
  });

  it("work from the command line, which marks the match", async () => {
    const { t, old, recent } = await twoBulletins();
    const argv = ["list", "--search", "plans", "--resolution", "rejected"];
    const { stdout } = await cli(t.home, argv, { env: { FORCE_COLOR: "1" } });
    expect(stdout).toContain(old);
    expect(stdout).not.toContain(recent);
    expect(stdout).toContain("The \x1b[1mplan\x1b[22m.");
  });
});
