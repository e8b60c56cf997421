import { execa } from "execa";
import { expect, it, onTestFinished } from "vitest";
import { aimAssistant } from "../../test/support/assistants/installed.ts";
import { tempDir, testBoard } from "../../test/support/board.ts";
import { builtFile } from "../../test/support/cli.ts";
import { startModelServer } from "../../test/support/models/server.ts";

const TOOL = "mcp__bulletin__bulletin_list";

/** Each assistant, a model, and how that calls the tool. Codex's newer models write a script, which here prints all. */
const CASES = [
  ["claude", "claude-opus-5", (args) => ({ name: TOOL, args })],
  ["codex", "gpt-5.5", (args) => ({ namespace: "mcp__bulletin", name: "bulletin_list", args })],
  [
    "codex",
    "gpt-6-sol",
    (args) => ({ name: "exec", script: `text(await tools.${TOOL}(${JSON.stringify(args)}))` }),
  ],
];

const ARGS = {
  claude: (command, args) => [
    "--print",
    `--mcp-config=${JSON.stringify({ mcpServers: { bulletin: { command, args } } })}`,
    `--allowedTools=${TOOL}`,
  ],
  codex: (command, args) => [
    "exec",
    "--skip-git-repo-check",
    "-c",
    `mcp_servers.bulletin={command=${JSON.stringify(command)},args=${JSON.stringify(args)},required=true}`,
  ],
};

it.each(CASES)(
  "%s shows %s every line of a long bulletin, part by part",
  async (assistant, model, makeCall) => {
    const t = testBoard();
    const lines = Array.from(
      { length: 1800 },
      (_, at) => `+ line_${at}_of_the_diff = compute(first, second, third);`,
    );
    const bulletinId = await t.post({ attachments: [{ name: "change.diff", text: lines.join("\n") }] });
    const server = await startModelServer(({ results }) => {
      const next = /To read on, call bulletin_list with (\{.*?\})/.exec(results.at(-1) ?? "")?.[1];
      if (results.length > 0 && !next) return { text: "Done." };
      const args = next ? JSON.parse(next.replaceAll("\\", "")) : { bulletinId, attachments: true };
      return { calls: [makeCall(args)] };
    });
    onTestFinished(server.close);
    const { env } = aimAssistant(assistant, server.url);
    const args = ARGS[assistant](process.execPath, [builtFile(), "mcp", "--as", "ada", "--home", t.home]);
    await execa(assistant, [...args, `--model=${model}`], {
      env,
      extendEnv: false,
      cwd: tempDir(),
      input: "Read it.",
    });

    const { results } = server.requests.at(-1);
    const seen = results.join("");
    // A part can end in the middle of a line.
    expect(lines.filter((line) => !seen.includes(line)).length, seen.slice(0, 500)).toBeLessThan(
      results.length,
    );
    expect(seen).not.toMatch(/truncated/);
  },
);
