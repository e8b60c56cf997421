import { createHash } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, inject, onTestFinished } from "vitest";
import { call } from "../../src/board/call.ts";
import { createBoard } from "../../src/board/open/create-board.ts";
import { createWorker } from "../../src/delivery/worker.ts";

export const NOON_MS = Date.parse("2030-01-07T12:00:00Z");
export const MINUTE = 60_000;
export const DAY = 24 * 60 * MINUTE;

export function tempDir(parent = tmpdir()) {
  const dir = mkdtempSync(join(parent, "bulletin-test-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

/** PostgreSQL under `npm run test:postgres`, and otherwise SQLite. */
export const ENGINE = inject("postgres") ? "postgres" : "sqlite";

/** The `database` setting that gives this mailroom a schema of its own; undefined on SQLite. */
export function databaseFor(home, engine = ENGINE) {
  if (engine === "sqlite") return undefined;
  return `${inject("postgres").url}?schema=t_${createHash("sha256").update(home).digest("hex").slice(0, 16)}`;
}

/** "operator" is an operator; any other name is an agent; an object is a whole caller. */
export const callerOf = (who) =>
  typeof who === "object" ? who : { actor: { kind: who === "operator" ? "operator" : "agent", id: who } };

/**
 * A real board in a temporary mailroom, on a clock that moves only when told to.
 * A test that is about the SQLite file itself passes `engine: "sqlite"`.
 */
export function testBoard({
  settings = {},
  groups = undefined,
  hostAgents = [],
  home = tempDir(),
  engine = ENGINE,
} = {}) {
  const clock = { nowMs: NOON_MS };
  const problems = [];
  const configure = (values) =>
    writeFileSync(
      join(home, "bulletin-config.json"),
      JSON.stringify({ database: databaseFor(home, engine), ...values }),
    );
  configure(settings);
  if (groups) writeFileSync(join(home, "agent-groups.json"), JSON.stringify(groups));
  const board = createBoard({
    home,
    stateDir: home,
    env: {},
    clock: () => clock.nowMs,
    hostAgents: () => hostAgents,
    onProblem: (message) => problems.push(message),
  });
  onTestFinished(() => board.close());

  const attempt = (who, name, args = {}) => call(board, name, args, callerOf(who));
  async function ok(who, name, args = {}) {
    const result = await attempt(who, name, args);
    expect(result, result.message).toMatchObject({ status: "ok" });
    return result;
  }
  const answer =
    (name) =>
    (who, bulletinId, position, more = {}) =>
      ok(who, name, {
        bulletinId,
        position,
        response: `${who} says ${position}`,
        ...(position === "partial" && { reservations: `${who}'s reservation` }),
        ...more,
      });

  return {
    home,
    board,
    clock,
    problems,
    configure,
    call: attempt,
    ok,
    advance: (ms) => void (clock.nowMs += ms),
    async post(args = {}, who = "lead") {
      const defaults = { topic: "Ship it?", body: "The plan.", subscribers: ["ada", "bo", "cy"] };
      return (await ok(who, "post", { ...defaults, ...args })).bulletinId;
    },
    respond: answer("respond"),
    critique: answer("critique"),
    show: async (bulletinId, who = "operator") => (await ok(who, "list", { bulletinId })).bulletins[0],
    /** A worker without timers. `drain` delivers all that is due now. */
    worker(couriers, options = {}) {
      const warnings = [];
      const worker = createWorker({
        board,
        role: "test",
        couriers,
        warn: (text) => warnings.push(text),
        ...options,
      });
      async function drain() {
        while ((await worker.pass()) > 0) await worker.idle();
      }
      return { ...worker, drain, warnings };
    },
  };
}
