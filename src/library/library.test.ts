import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { TOOLS, operations } from "../board/operations/index.ts";
import * as library from "./index.ts";
import { tempDir } from "../../test/support/board.ts";
import { builtFile } from "../../test/support/cli.ts";
import { mailroom, printing, testServer } from "../../test/support/access.ts";

const root = join(import.meta.dirname, "../..");
const QUESTION = { topic: "Ship it?", body: "The plan.", subscribers: ["ada"], protocol: "majority" };

function open(options) {
  const board = library.openBoard(options);
  onTestFinished(() => board.close());
  return board;
}

describe("openBoard", () => {
  it("is all that the package exports", () => expect(Object.keys(library)).toEqual(["openBoard"]));

  it("gives the operations, under the same rules", async () => {
    const operator = open({ home: mailroom() });
    const [lead, ada] = [operator.as("lead"), operator.as("Ada")];
    const { bulletinId } = await lead.post({ ...QUESTION, protocol: "consensus" });
    await ada.respond({ bulletinId, position: "align", response: "Yes." });
    await ada.critique({ bulletinId, position: "oppose", response: "On reflection, no." });
    const ruling = { bulletinId, verdict: "approve", reason: "Go." };
    expect(await lead.rule(ruling)).toMatchObject({ status: "error", code: "forbidden" });
    expect(await ada.update({ bulletinId, action: "withdraw" })).toMatchObject({ code: "forbidden" });
    await operator.rule(ruling);
    expect((await lead.list({ bulletinId })).bulletins).toMatchObject([
      { createdBy: "lead", approved: true },
    ]);
    expect(await operator.call("pause")).toMatchObject({ paused: true });
    expect(await operator.call("toString")).toMatchObject({ code: "not_found" });
    expect(() => operator.as(undefined)).toThrow(/not an agent id/);
  });

  it("wakes outside agents if told to deliver", async () => {
    const home = mailroom({ agents: { ada: printing({ position: "align", response: "Fine." }) } });
    const board = open({ home, deliver: true });
    const { bulletinId } = await board.post(QUESTION);
    expect(await board.wait({ bulletinId })).toMatchObject({
      timedOut: false,
      bulletins: [{ approved: true }],
    });
  });

  it("finishes what is in hand when it closes, and then refuses", async () => {
    const board = open({ home: mailroom(), as: "lead" });
    const inHand = Promise.all([board.wait({ timeout: "10m" }), board.post(QUESTION)]);
    await board.close();
    expect(await inHand).toMatchObject([{ timedOut: true }, { status: "ok" }]);
    expect(await board.list()).toMatchObject({ code: "board_closed" });
  });
});

/** A user's project, with this run's build installed as the package. */
function project() {
  const dir = tempDir();
  const installed = join(dir, "node_modules/bulletin-tools");
  mkdirSync(installed, { recursive: true });
  cpSync(join(root, "package.json"), join(installed, "package.json"));
  symlinkSync(builtFile(""), join(installed, "dist"));
  return dir;
}

const SAMPLES = { string: ["x"], integer: [1], number: [1], boolean: [true], array: [["x"]] };
const samplesOf = (schema) =>
  schema.items?.properties
    ? [[{ name: "x", text: "x" }]]
    : (schema.enum ?? schema.anyOf?.flatMap(samplesOf) ?? SAMPLES[schema.type]);

/** A call with each value of each argument. */
function everyCall(name) {
  const fields = Object.entries(operations[name].fields);
  const needed = fields.filter(
    ([key, { required }]) => required || (name === "wait" && key === "bulletinId"),
  );
  const base = Object.fromEntries(needed.map(([key, { schema }]) => [key, samplesOf(schema)[0]]));
  return fields.flatMap(([key, { schema }]) =>
    samplesOf(schema).map((value) => `board.${name}(${JSON.stringify({ ...base, [key]: value })});`),
  );
}

it("has types that stand alone, take every argument, fit programs that read the results of 1.0.0, and catch mistakes", async () => {
  const dir = project();
  cpSync(join(root, "test/releases/fixtures/types-1.0.0.txt"), join(dir, "released.d.mts"));
  writeFileSync(
    join(dir, "use.mts"),
    `import { openBoard, type Bulletin } from "bulletin-tools";
    import type * as Now from "bulletin-tools";
    import type * as Released from "./released.mjs";
    type Fits<A extends B, B> = [A, B];
    ${["BoardOptions", "Result", "Summary", "Answer", "Bulletin", "Board"].map((name) => `type Fits${name} = Fits<Now.${name}, Released.${name}>;`).join("\n")}
    // Methods are compared loosely, so their arguments are checked apart.
    ${[...TOOLS, "rule", "wait"].map((name) => `type Takes_${name} = Fits<Parameters<Released.Board["${name}"]>, Parameters<Now.Board["${name}"]>>;`).join("\n")}
    await openBoard().wait({ bulletinId: "blt-1", timeout: 5, untilClosed: true, afterVersion: 1 });
    const board = openBoard({ as: "lead" });
    const read = await board.list({ bulletinId: "blt-1" });
    // @ts-expect-error: it may be a refusal
    read.bulletins;
    if (read.status === "ok") read.bulletins[0] satisfies Bulletin;
    if (read.status === "ok") read.bulletins[0].attachments.length;
    // @ts-expect-error: no such position
    await board.respond({ bulletinId: "blt-1", response: "Yes.", position: "agree" });
    ${[...TOOLS, "rule", "wait"].flatMap(everyCall).join("\n")}`,
  );
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022", "use.mts"];
  const { stdout, exitCode } = await execa(join(root, "node_modules/.bin/tsc"), flags, {
    cwd: dir,
    reject: false,
  });
  expect([stdout, exitCode]).toEqual(["", 0]);
});

describe("the examples", () => {
  /** As after a global install: the command is on the PATH, and the package cannot be imported. */
  function examples() {
    const dir = tempDir();
    cpSync(join(root, "examples"), dir, { recursive: true });
    writeFileSync(join(dir, "bulletin"), `#!/bin/sh\nexec "${process.execPath}" "${builtFile()}" "$@"\n`, {
      mode: 0o755,
    });
    vi.stubEnv("PATH", `${dir}:${process.env.PATH}`);
    onTestFinished(() => void vi.unstubAllEnvs());
    return dir;
  }
  function gate(dir, plan, env) {
    writeFileSync(join(dir, "plan.sql"), plan);
    const all = { PATH: process.env.PATH, OPENCLAW_STATE_DIR: dir, PATIENCE: "50s", ...env };
    return execa(join(dir, "ci-gate.sh"), ["plan.sql", "dba"], {
      cwd: dir,
      env: all,
      extendEnv: false,
      reject: false,
    });
  }
  const settingsFor = (dir) => ({
    agents: { dba: { command: [process.execPath, join(dir, "command-agent.mjs")] } },
  });

  it("the CI gate passes a plan that the command agent approves, with no server", async () => {
    const dir = examples();
    const result = await gate(dir, "create index on users (email);", {
      BULLETIN_HOME: mailroom(settingsFor(dir)),
    });
    expect(result).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("Approved: deploying.") });
  });

  it("the CI gate stops one that it opposes and an operator rejects, from another machine", async () => {
    const dir = examples();
    const t = await testServer({ settings: settingsFor(dir) });
    t.clock.nowMs = Date.now();
    const operator = open({ home: t.home, deliver: true });
    const gating = gate(dir, "DROP TABLE users;", {
      BULLETIN_URL: t.url,
      BULLETIN_TOKEN: await t.tokenFor("ci"),
    });
    const [{ id: bulletinId }] = (await operator.wait()).bulletins;
    await operator.rule({ bulletinId, verdict: "reject", reason: "The objection stands." });
    expect(await gating).toMatchObject({ exitCode: 3, stdout: expect.stringContaining("loses data") });
  });
});
