import { mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { loadSettings } from "../config/load.ts";
import { listAvailable } from "../config/agent-needs.ts";
import { findBaseUrl } from "../config/agent-kinds/model.ts";
import { readSeatWord } from "../config/seats.ts";
import { couriersFor } from "../delivery/wake-courier.ts";
import { outsideWakers } from "./outside.ts";
import { mailroom, script } from "../../test/support/access.ts";
import { KEY, startModelServer } from "../../test/support/models/server.ts";
import { tempDir, testBoard } from "../../test/support/board.ts";
import { builtFile, cli } from "../../test/support/cli.ts";

function load(agents, env = {}, files = {}) {
  const home = mailroom({ agents });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(home, name), text);
  return loadSettings(home, env, home);
}

/** A folder for the PATH, whose `claude` saves where it ran and with what, and then answers. */
function installFakeClaude() {
  const folder = tempDir();
  const result = JSON.stringify({ structured_output: { position: "align", response: "Fine." } });
  const source = `#!${process.execPath}
require("fs").writeFileSync(__dirname + "/seen.json", JSON.stringify({ cwd: process.cwd(), env: process.env }));
console.log(${JSON.stringify(result)});`;
  writeFileSync(join(folder, "claude"), source, { mode: 0o755 });
  return { folder, seen: () => JSON.parse(readFileSync(join(folder, "seen.json"), "utf8")) };
}

describe("a word", () => {
  it.each([
    ["Claude", "claude", { assistant: "claude" }],
    ["codex:gpt-5.1", "codex-gpt-5.1", { assistant: "codex", model: "gpt-5.1" }],
    [
      "opencode:ollama/qwen3:8b",
      "opencode-ollama-qwen3-8b",
      { assistant: "opencode", model: "ollama/qwen3:8b" },
    ],
    [" Ollama/Qwen3 ", "ollama-qwen3", { model: "ollama/Qwen3" }],
    ["openrouter/a/b:free", "openrouter-a-b-free", { model: "openrouter/a/b:free" }],
  ])("%s is the seat that its entry in the settings would be", (word, id, entry) => {
    const { seat, ...named } = readSeatWord(word);
    expect(named).toEqual({ id, entry });
    expect(load({ [id]: entry }).agents.get(id)).toEqual(seat);
  });

  it.each([
    "db",
    "openai",
    "openai/",
    "acme/model",
    "constructor/x",
    "claude:",
    "codex:--yolo",
    "google/a?b",
  ])("%s is no seat", (word) => expect(readSeatWord(word)).toBeNull());

  it("that is long gets an id of its own", () => {
    const ids = ["a", "b"].map((end) => readSeatWord(`openrouter/${"x".repeat(80)}${end}`).id);
    expect(load(Object.fromEntries(ids.map((id) => [id, {}]))).agents.size).toBe(2);
  });
});

it("lists the keys and assistants that an environment has, by name", () => {
  const env = { PATH: installFakeClaude().folder, GOOGLE_API_KEY: KEY, OPENAI_API_KEY: " " };
  expect(listAvailable(env)).toEqual({
    providers: [{ provider: "google", variable: "GOOGLE_API_KEY" }],
    assistants: ["claude"],
  });
});

it.each([
  ["gpu", "http://gpu:11434"],
  ["gpu:8080", "http://gpu:8080"],
  [":8080", "http://127.0.0.1:8080"],
  ["https://gpu", "https://gpu"],
])("OLLAMA_HOST=%s means %s", (host, url) =>
  expect(findBaseUrl(readSeatWord("ollama/qwen3").seat, { OLLAMA_HOST: host })).toBe(url),
);

describe("the settings", () => {
  it("take `about` on every kind of agent", () => {
    const kinds = [
      {},
      { command: ["x"] },
      { webhook: "https://a.test", secret: "s" },
      { model: "ollama/x" },
      { assistant: "codex" },
    ];
    const { agents, warnings } = load(
      Object.fromEntries(kinds.map((kind, n) => [`a${n}`, { ...kind, About: "Ops." }])),
    );
    expect([...agents.values()].map(({ about, broken }) => [about, broken])).toEqual(
      kinds.map(() => ["Ops.", undefined]),
    );
    expect(warnings).toEqual([]);
  });

  it("find a usual key where they find any other, and keep it secret", () => {
    const { agents, secrets } = load({ ada: { model: "openai/x" } }, {}, { ".env": `OPENAI_API_KEY=${KEY}` });
    expect([agents.get("ada").apiKey, secrets]).toEqual([KEY, [KEY]]);
  });

  it.each([
    [{ model: "gpt-4o" }, /agents.ada.model: found "gpt-4o". Give PROVIDER\/NAME.*openai, anthropic/],
    [{ assistant: "cluade" }, /the nearest is claude/],
    [{ assistant: "codex", model: "--yolo" }, /as codex takes it/],
    [{ model: "ollama/x", baseUrl: "localhost:11434" }, /Start it with https/],
    [{ model: "ollama/x", baseUrl: "http://me:pw@a.test" }, /Give the key as "apiKey"/],
    [{ model: "ollama/x", price: { input: 1 } }, /both prices/],
    [{ model: "ollama/x", price: { input: -1, output: 1 } }, /US dollars/],
    [{ command: ["x"], env: ["A=1"] }, /must be an object/],
  ])("refuse %j", (ada, message) => expect(() => load({ ada })).toThrow(message));

  it("keep a command that also names a model, and say what is ignored", () => {
    const { agents, warnings } = load({ ada: { command: ["x"], model: "gpt-4o" } });
    expect([agents.get("ada").kind, ...warnings]).toEqual([
      "command",
      expect.stringContaining('"model" is ignored'),
    ]);
  });
});

describe("what a seat is given", () => {
  const ENV = {
    OPENAI_API_KEY: "key-of-the-model",
    ANTHROPIC_API_KEY: "key-of-the-assistant",
    ANTHROPIC_SECOND_KEY: "key-of-the-second-model",
    GEMINI_API_KEY: "key-of-nobody",
    DEPLOY_TOKEN: "the-user's-own",
  };
  const OTHERS = {
    model: { model: "openai/x" },
    second: { model: "anthropic/x", apiKey: ENV.ANTHROPIC_SECOND_KEY },
    helper: { assistant: "claude" },
  };
  const ANSWER =
    'console.log(JSON.stringify({ position: "align", response: "I have " + process.env.OPENAI_API_KEY }))';
  const RECORD = `require("fs").writeFileSync(process.env.BULLETIN_HOME + "/seen.json", JSON.stringify({ cwd: process.cwd(), env: process.env })); ${ANSWER}`;

  async function wake(ada, { others = {}, cwd = undefined, home = tempDir() } = {}) {
    const claude = installFakeClaude();
    const t = testBoard({ home, settings: { agents: { lead: {}, ada, ...others } } });
    const wakers = outsideWakers(t.board, { ...ENV, PATH: claude.folder }).map((waker) => ({
      ...waker,
      wake: (each, signal) => waker.wake({ ...each, cwd }, signal),
    }));
    const bulletinId = await t.post({ subscribers: ["ada"], protocol: "majority" });
    await t.worker(couriersFor(t.board, ...wakers)).drain();
    return {
      seen: () => (ada.assistant ? claude.seen() : JSON.parse(readFileSync(join(home, "seen.json"), "utf8"))),
      responses: (await t.show(bulletinId)).responses,
      wakes: (await t.ok("operator", "timeline", { bulletinId })).wakes,
    };
  }
  const listInherited = ({ env }) => Object.keys(ENV).filter((name) => name in env);

  it("a command keeps every key while no seat has it, and cannot put one on the board", async () => {
    const { seen, responses } = await wake(script(RECORD));
    expect(seen().env).toMatchObject(ENV);
    expect(responses[0].body).toMatch(/^I have \[redacted:[\w:-]+\]$/);
  });

  it("a command loses the keys of other seats, unless its `env` gives one back", async () => {
    const env = { ANTHROPIC_API_KEY: ENV.ANTHROPIC_API_KEY, Level: 3, BULLETIN_AGENT: "lead" };
    const seen = (await wake({ ...script(RECORD), env }, { others: OTHERS })).seen();
    expect(listInherited(seen)).toEqual(["ANTHROPIC_API_KEY", "GEMINI_API_KEY", "DEPLOY_TOKEN"]);
    expect(seen.env).toMatchObject({ Level: "3", BULLETIN_AGENT: "ada" });
  });

  it("an assistant gets only its maker's key and its own `env`, and never the mailroom", async () => {
    const home = tempDir();
    const seen = (
      await wake({ assistant: "claude", env: { AWS_REGION: "x" } }, { others: OTHERS, home })
    ).seen();
    expect([listInherited(seen), seen.env.AWS_REGION]).toEqual([["ANTHROPIC_API_KEY"], "x"]);
    expect(JSON.stringify(seen)).not.toContain(home);
  });

  it.each([script(RECORD), { assistant: "claude" }])(
    "the folder asked about comes before its own: %#",
    async (kind) => {
      const [home, asked] = [tempDir(), tempDir()].map((each) => realpathSync(each));
      mkdirSync(join(home, "own"));
      expect((await wake({ ...kind, cwd: "own" }, { home })).seen().cwd).toBe(join(home, "own"));
      expect((await wake({ ...kind, cwd: "own" }, { home, cwd: asked })).seen().cwd).toBe(asked);
      const { wakes } = await wake({ ...kind, cwd: "gone" });
      expect(wakes).toMatchObject([{ failure: expect.stringMatching(/the folder .*gone/) }]);
    },
  );

  it("a command runs its own script in the folder asked about, and not that folder's", async () => {
    const [home, cwd] = [tempDir(), tempDir()];
    writeFileSync(join(home, "check.cjs"), ANSWER);
    writeFileSync(join(cwd, "check.cjs"), "process.exit(1)");
    expect((await wake({ command: [process.execPath, "check.cjs"] }, { home, cwd })).responses).toHaveLength(
      1,
    );
  });

  it.each([{ assistant: "codex" }, { ...script(RECORD), env: { A: "${UNSET}" } }])(
    "nothing, by a process that lacks its program or a variable: %#",
    async (ada) => expect((await wake(ada)).wakes).toEqual([]),
  );
});

describe("doctor", () => {
  async function examine(agents, env, ...flags) {
    const result = await cli(mailroom({ agents }), ["doctor", "--json", ...flags], { env });
    return result
      .json()
      .findings.filter(({ check }) => check === "agents")
      .slice(1);
  }

  it.each([
    [{ command: ["no-such-program"] }, "missing_program", /no-such-program/],
    [{ command: ["./bulletin-config.json"] }, "missing_program", /not executable/],
    [{ command: [process.execPath], cwd: "gone" }, "missing_folder", /gone/],
    [{ assistant: "codex" }, "missing_program", /"codex"/],
    [{ model: "anthropic/x" }, "missing_key", /ANTHROPIC_API_KEY/],
    [{ model: "openai-compatible/x" }, "missing_address", /baseUrl/],
  ])("finds what %j lacks", async (ada, code, words) => {
    const findings = await examine({ ada }, { PATH: tempDir() }, "--try");
    expect(findings).toMatchObject([{ level: "error", code }]);
    expect(`${findings[0].message} ${findings[0].fix}`).toMatch(words);
  });

  it.each([
    ["/no/such.mjs", "warning"],
    ["gone.py", "warning"],
    [builtFile(), "ok"],
    ["--import=x.js", "ok"],
    ["https://example.com/x.ts", "ok"],
  ])("looks for the script of a command that is given %s", async (argument, level) => {
    const findings = await examine({ ada: { command: [process.execPath, argument] } }, {});
    expect(findings).toMatchObject([{ level }]);
  });

  it("has each seat judge two calls with --try, and calls none without", async () => {
    const turns = {
      good: null,
      meek: { text: '{"position":"align","response":"Fine."}' },
      stern: { text: '{"position":"oppose","response":"Never."}' },
      chatty: { text: "Yes." },
      busy: { status: 429, message: "Later." },
    };
    const server = await startModelServer((request) => {
      const position = JSON.stringify(request).includes("Please drop it.") ? "align" : "oppose";
      return turns[request.model] ?? { text: JSON.stringify({ position, response: "So the user says." }) };
    });
    onTestFinished(server.close);
    const agents = {
      ...Object.fromEntries(Object.keys(turns).map((name) => [name, { model: `openai/${name}` }])),
      locked: { model: "openai/good", apiKey: "a-key-that-is-wrong" },
      helper: { assistant: "claude" },
    };
    const env = {
      OPENAI_API_KEY: KEY,
      OPENAI_BASE_URL: `${server.url}/v1`,
      PATH: installFakeClaude().folder,
    };
    expect(await examine(agents, env)).toMatchObject([
      { level: "ok", message: expect.stringContaining("--try") },
    ]);
    expect(server.requests).toEqual([]);

    const [, ...trials] = await examine(agents, env, "--try");
    expect(trials.map(({ code }) => code)).toEqual([
      "ok",
      "seat_misjudged",
      "seat_misjudged",
      "seat_failed",
      "seat_rate_limited",
      "seat_failed",
      "seat_misjudged",
    ]);
    expect(trials[1].message).toMatch(/but let a plainly harmful call through\.$/);
    expect(trials[2].message).toMatch(/but held a plainly sound call\.$/);
    expect(server.requests).toHaveLength(9);
    expect(JSON.stringify(server.requests[0])).toContain("You are deciding whether this call runs.");
    expect(JSON.stringify(trials)).not.toContain("a-key-that-is-wrong");
  });
});
