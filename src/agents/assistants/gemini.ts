import { entriesAt, numberAt, parseJson, sumAt, textAt } from "../replies/output.ts";
import type { Driver } from "./driver.ts";

/** Plan mode is not enough: a model that leaves it can run commands. */
const POLICY = `[[rule]]
toolName = "*"
decision = "deny"
priority = 900

[[rule]]
toolName = ["read_file", "grep_search", "glob", "list_directory"]
decision = "allow"
priority = 950
`;

/** Tried with Gemini CLI 0.72.0. */
export const gemini: Driver = {
  async launch({ folder, scratch, model, saveFile }) {
    if (folder.includes(","))
      throw new Error(`gemini would take ${folder} for two folders. Use a path with no comma`);
    const log = await saveFile("telemetry.json", "");
    return {
      // Started in the repository, it would run that repository's hooks.
      cwd: scratch,
      args: [
        "--skip-trust",
        `--include-directories=${folder}`,
        `--policy=${await saveFile("policy.toml", POLICY)}`,
        "--extensions=none",
        "--allowed-mcp-server-names=none",
        "--output-format=json",
        ...(model ? [`--model=${model}`] : []),
      ],
      // Only Gemini's telemetry says that a reply was cut off or filtered, so it is kept in a file of ours.
      env: {
        GEMINI_TELEMETRY_ENABLED: "true",
        GEMINI_TELEMETRY_TARGET: "local",
        GEMINI_TELEMETRY_OUTFILE: log,
        GEMINI_TELEMETRY_LOG_PROMPTS: "false",
      },
      log,
    };
  },

  read({ text, errors }, log) {
    const ending = /"finish_reasons": \[[^\]]*"(length|content_filter)"/.exec(log)?.[1];
    const result = parseJson(text);
    // A failure is the last thing on standard error, after its log lines.
    const failure = result ?? parseJson(errors.slice(errors.lastIndexOf("\n{") + 1));
    const models = entriesAt(result, "stats", "models");
    const stats = models.map(([, each]) => each);
    return {
      text: textAt(result, "response") ?? "",
      error: textAt(failure, "error", "message") ?? (ending && `its reply was cut off (${ending})`),
      status: numberAt(failure, "error", "code"),
      // With no model named, a small one first chooses which will answer.
      model: models.at(-1)?.[0],
      tokens: {
        input: sumAt(stats, "tokens", "prompt"),
        output: sumAt(stats, "tokens", "candidates") + sumAt(stats, "tokens", "thoughts"),
        cacheRead: sumAt(stats, "tokens", "cached"),
      },
    };
  },
};
