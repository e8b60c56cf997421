import { existsSync } from "node:fs";
import { copyFile, readdir, readFile, symlink } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import JSON5 from "json5";
import { parseJson } from "../../common/parse-json.ts";
import { entriesAt, numberAt, sumAt, textAt, valueAt } from "../replies/output.ts";
import type { Driver, Setting } from "./driver.ts";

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

/** The rest could add hooks, folders to read, or other ways to shorten its context. */
const KEPT_SETTINGS = ["general", "privacy", "billing", "modelConfigs", "admin"];
const SIGN_IN = /cred|account|^installation_id$/;

/** Windows lets few users make links. */
const share = process.platform === "win32" ? copyFile : symlink;

/**
 * Only in a folder that it does not trust does Gemini ignore GEMINI.md, and only a user's settings can let it run
 * there. So it gets a home of its own, with the user's sign-in and settings.
 */
async function makeHome({ env, saveFile }: Setting): Promise<string> {
  const usersHome = env.GEMINI_CLI_HOME ?? env.HOME ?? homedir();
  const users = join(usersHome, ".gemini");
  const own: unknown = JSON5.parse(await readFile(join(users, "settings.json"), "utf8").catch(() => "{}"));
  const section = (name: string) => Object.fromEntries(entriesAt(own, name));
  const settings = {
    security: { ...section("security"), folderTrust: { enabled: false } },
    // Gemini would replace the bulletin with a summary once this share of its context is full.
    model: { ...section("model"), compressionThreshold: 1000 },
    ...Object.fromEntries(KEPT_SETTINGS.map((name) => [name, valueAt(own, name)])),
  };
  const folder = dirname(await saveFile("home/.gemini/settings.json", JSON.stringify(settings)));
  for (const entry of await readdir(users, { withFileTypes: true }).catch(() => [])) {
    if (!entry.isDirectory() && SIGN_IN.test(entry.name))
      await share(join(users, entry.name), join(folder, entry.name));
  }
  // In a folder that it does not trust, Gemini looks for its key only in the second of these places.
  const variables = [users, usersHome].map((each) => join(each, ".env")).find(existsSync);
  if (variables) await share(variables, join(dirname(folder), ".env"));
  return dirname(folder);
}

/** Tried with Gemini CLI 0.72.0. */
export const gemini: Driver = {
  async launch(setting) {
    const { folder, scratch, model, saveFile } = setting;
    if (folder.includes(","))
      throw new Error(`gemini would take ${folder} for two folders. Use a path with no comma`);
    const log = await saveFile("telemetry.json", "");
    return {
      // Started in the repository, it would run that repository's hooks.
      cwd: scratch,
      args: [
        `--include-directories=${folder}`,
        `--policy=${await saveFile("policy.toml", POLICY)}`,
        "--extensions=none",
        "--allowed-mcp-server-names=none",
        "--output-format=json",
        ...(model ? [`--model=${model}`] : []),
      ],
      env: {
        GEMINI_CLI_HOME: await makeHome(setting),
        GEMINI_CLI_TRUST_WORKSPACE: "false",
        // Only Gemini's telemetry says that a reply was cut off or filtered, so it is kept in a file of ours.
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
