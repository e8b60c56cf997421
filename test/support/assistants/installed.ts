import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { KEY } from "../models/server.ts";

const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "bulletin-tools");
const PATH = [join(CACHE, "assistants/node_modules/.bin"), join(CACHE, "node24/bin"), "/usr/bin", "/bin"];

/** Writes each file, as JSON unless it is text. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
  }
}

/** opencode searches with ripgrep, which it would download. Codex comes with one. */
function findRipgrepFolder() {
  const packages = join(CACHE, "assistants/node_modules/@openai");
  const found = readdirSync(packages, { recursive: true }).find((path) => path.endsWith("/rg"));
  return dirname(join(packages, found));
}

/** For each assistant: a model's name, and the variables and home files that aim it at `url` and nowhere else. */
const AIMS = {
  claude: (url) => ({
    model: "claude-sonnet-4-5",
    env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" },
    files: {},
  }),
  codex: (url) => ({
    model: "gpt-5",
    env: { OPENAI_API_KEY: KEY },
    files: {
      ".codex/config.toml": `model_provider = "loopback"
check_for_update_on_startup = false
analytics.enabled = false
features = { plugins = false, apps = false, remote_plugin = false }
model_providers.loopback = { name = "loopback", base_url = "${url}/v1", env_key = "OPENAI_API_KEY" }
`,
    },
  }),
  gemini: (url) => ({
    model: "gemini-2.5-pro",
    env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY },
    files: {
      ".gemini/settings.json": {
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      },
    },
  }),
  opencode: (url) => ({
    model: "loopback/small",
    env: {
      PATH: [...PATH, findRipgrepFolder()].join(delimiter),
      LOOPBACK_API_KEY: KEY,
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      // It looks for packages at each start.
      NPM_CONFIG_REGISTRY: url,
    },
    files: {
      ".config/opencode/opencode.json": {
        provider: {
          loopback: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${url}/v1`, apiKey: "{env:LOOPBACK_API_KEY}" },
            models: { small: { limit: { context: 100_000, output: 10_000 } } },
          },
        },
      },
    },
  }),
};

export const ASSISTANTS = Object.keys(AIMS);

/** An empty home and a whole environment, in which the real assistant talks to the loopback model at `url`. */
export function aimAssistant(assistant, url) {
  if (!existsSync(join(CACHE, "assistants/installed.json")))
    throw new Error("The assistants are not installed. Run scripts/install-assistants.sh.");
  // Codex sets up no sandbox helper in a home under the system's temporary folder.
  const home = mkdtempSync(join(CACHE, "home-"));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  const { model, env, files } = AIMS[assistant](url);
  writeFiles(home, files);
  return { home, model, files, env: { PATH: PATH.join(delimiter), HOME: home, ...env } };
}
