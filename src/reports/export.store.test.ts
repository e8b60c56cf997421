import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough, Writable } from "node:stream";
import { Value } from "typebox/value";
import { describe, expect, it } from "vitest";
import { ExportedSchema } from "../board/operations/results.ts";
import { main } from "../cli/main.ts";
import { searchBoard } from "../../test/support/search.ts";
import { tempDir, testBoard } from "../../test/support/board.ts";
import { cli } from "../../test/support/cli.ts";

const linesOf = ({ stdout }) =>
  stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

async function ruled() {
  const t = testBoard();
  const bulletinId = await t.post({ topic: "Use <b>[it](x)</b>?", body: "```\n# Not a heading\n```" });
  await t.respond("ada", bulletinId, "partial", { response: "Mostly.", reservations: "Test *first*." });
  await t.ok("operator", "unsubscribe", { bulletinId, subscribers: ["cy"] });
  await t.ok("operator", "rule", { bulletinId, verdict: "approve", reason: "Go.", withConditions: true });
  return { t, id: bulletinId };
}

describe("export", () => {
  it("writes a Markdown record in which nobody's text becomes markup", async () => {
    const { t, id } = await ruled();
    const { code, stdout } = await cli(t.home, ["export", id.slice(-6)]);
    expect(code).toBe(0);
    await expect(stdout).toMatchFileSnapshot("fixtures/record.md");
  });

  it("writes a file for each, under a name that is safe and its own", async () => {
    const t = testBoard();
    for (const id of ["plan", "Plan", "a b?"]) await t.post({ id, body: id }, "operator");
    const dir = join(tempDir(), "decisions");
    expect((await cli(t.home, ["export", "--dir", dir])).stdout).toContain("Wrote 3 decision records");
    expect(
      readdirSync(dir)
        .map((name) => name.replace(/-\w{8}\./, "-digest."))
        .toSorted(),
    ).toEqual(["a_b_-digest.md", "plan-digest.md", "plan.md"]);
    expect(readFileSync(join(dir, "plan.md"), "utf8")).toMatch(/^# Ship it\?/);
  });

  it("writes JSON Lines with the full bulletin, its policy and its history", async () => {
    const { t, id } = await ruled();
    const [line] = linesOf(await cli(t.home, ["export", "--format", "JSONL"]));
    expect(Value.Check(ExportedSchema, line)).toBe(true);
    expect(line).toMatchObject({ ...(await t.show(id)), unsubscribed: ["cy"], policy: { sealed: true } });
    const events = line.audit.history.flatMap((change) => change.events.map(({ type }) => type));
    expect(events).toEqual(["posted", "answered", "unsubscribed", "closed"]);
  });

  it("writes CSV in which no cell can run as a formula", async () => {
    const t = testBoard();
    const bodies = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "  =1", "\n=1", "＝1"];
    for (const body of [...bodies, 'a",=1']) await t.post({ topic: "=HYPERLINK(1)", body });
    const { stdout } = await cli(t.home, ["export", "--format", "csv"]);
    const [header, ...rows] = stdout.trimEnd().split("\r\n");
    expect(header).toMatch(/^\ufeff?id,topic,.*,body,outcome,notes,.*,cost,.*$/);
    for (const [at, cell] of [...bodies.map((body) => `'${body}`), 'a"",=1'].entries()) {
      expect(rows[at]).toContain(`,"'=HYPERLINK(1)",`);
      expect(rows[at]).toContain(`,"${cell}",,`);
    }
  });

  it.each(["markdown", "jsonl", "csv"])("gives an agent nothing sealed or private, as %s", async (format) => {
    const t = testBoard({ settings: { boards: { vault: { members: ["cy"] } } } });
    await t.post({ topic: "Takeover", board: "vault", subscribers: ["cy"] }, "operator");
    await t.respond("ada", await t.post(), "oppose", { response: "Zebra" });
    const secrets = async (...flags) => {
      const { stdout } = await cli(t.home, ["export", "--format", format, ...flags]);
      return ["Ship it", "Takeover", "Zebra", /"position":"oppose"|1 oppose/].filter((each) =>
        stdout.match(each),
      );
    };
    expect(await secrets()).toHaveLength(4);
    expect(await secrets("--as", "bo")).toEqual(["Ship it"]);
  });

  it("gives every bulletin once, and no faster than the reader takes them", async () => {
    const t = searchBoard();
    const ids = await t.postMany(120, (n) => ({
      topic: `Item ${n}`,
      body: n < 12 ? "x".repeat(100_000) : "y",
    }));
    expect((await t.ok("operator", "export")).count).toBe(10);
    const written = [];
    const stdout = new Writable({
      highWaterMark: 1,
      write(chunk, _encoding, done) {
        written.push({ id: JSON.parse(chunk).id, queued: this.writableLength - chunk.length });
        setImmediate(() => setImmediate(done));
      },
    });
    const env = { BULLETIN_HOME: t.home, OPENCLAW_STATE_DIR: t.home };
    await main(["export", "--json"], { env, stdout, stdin: new PassThrough(), stderr: new PassThrough() });
    expect(written).toEqual(ids.map((id) => ({ id, queued: 0 })));
  });

  it("writes nothing when it refuses", async () => {
    const { t, id } = await ruled();
    for (const [argv, code, words] of [
      [[id, "blt-none"], 1, "No bulletin has the id"],
      [["--format", "pdf"], 1, "markdown, jsonl, csv"],
      [["--format", "csv", "--since", "soon"], 1, "since must be"],
      [["--format", "csv", "--dir", tempDir()], 2, "--dir is for Markdown"],
      [["--dir", join(t.home, "bulletin-config.json")], 1, "Cannot write to"],
    ]) {
      const result = await cli(t.home, ["export", ...argv]);
      expect(result).toMatchObject({ code, stdout: "", stderr: expect.stringContaining(words) });
    }
  });
});
