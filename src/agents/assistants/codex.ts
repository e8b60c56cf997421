import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { dirname, join } from "node:path";
import { parseJson } from "../../common/parse-json.ts";
import { entriesAt, readEvents, sumAt, textAt } from "../replies/output.ts";
import type { Driver, Setting } from "./driver.ts";

const FEATURES_OFF = ["hooks", "plugins", "apps", "remote_plugin"].flatMap((name) => ["--disable", name]);

const listWithParents = (folder: string): string[] =>
  dirname(folder) === folder ? [folder] : [folder, ...listWithParents(dirname(folder))];

/** A TOML table that gives each name the same settings. */
const makeTable = (names: string[], settings: string): string =>
  `{${names.map((name) => `${JSON.stringify(name)}={${settings}}`).join(",")}}`;

/** The user's MCP servers run outside the sandbox, and can be turned off only by name. */
async function listServers({ query }: Setting): Promise<string[]> {
  const { text, failure } = await query(["mcp", "list", "--json", ...FEATURES_OFF]);
  if (failure !== null) throw new Error(failure);
  const servers = parseJson(text);
  if (!Array.isArray(servers))
    throw new Error("codex did not list its MCP servers, so they cannot be turned off");
  return entriesAt(servers).flatMap(([, server]) => textAt(server, "name") ?? []);
}

/** Codex starts its own program again inside the sandbox. npm puts that in a package beside the command's. */
async function findInstall(program: string): Promise<string> {
  const real = await realpath(program);
  const packages = /^.*node_modules[\\/]@openai(?=[\\/])/.exec(real)?.[0];
  const root = dirname(dirname(real));
  return packages ?? (existsSync(join(root, "codex-package.json")) ? root : real);
}

/** Codex cannot be kept from compacting. It then cuts the middle out of a long prompt, but keeps these words. */
const explainRereading = (file: string): string =>
  `The user's message is also in the file ${JSON.stringify(file)}. If you find it truncated or summarised, ` +
  "read all of that file again, in parts, before you answer. Never align with what you have not read whole.";

/** Tried with Codex 0.177.3. */
export const codex: Driver = {
  async launch(setting) {
    const { folder, original, scratch, program, input, model, schema, saveFile } = setting;
    const question = await saveFile("question/bulletin.txt", input);
    const readable = [":minimal", folder, dirname(question), await findInstall(program)];
    const access = readable.map((path) => `${JSON.stringify(path)}="read"`);
    // ":minimal" opens the system's folders, and a repository may lie in one, as /usr/src/app does.
    if (original && !readable.some((path) => listWithParents(path).includes(original)))
      access.push(`${JSON.stringify(original)}="deny"`);
    const overrides = [
      // Its read-only sandbox can read every file that its user can.
      'default_permissions="bulletin-seat"',
      `permissions.bulletin-seat.filesystem={${access.join(",")}}`,
      `developer_instructions=${JSON.stringify(explainRereading(question))}`,
      // A change could instruct its reviewer through AGENTS.md.
      "project_doc_max_bytes=0",
      // A trusted repository starts its own MCP servers, and the trust may be on a folder above this one.
      `projects=${makeTable(listWithParents(folder), 'trust_level="untrusted"')}`,
      `mcp_servers=${makeTable(await listServers(setting), "enabled=false")}`,
      "approval_policy=never",
      "web_search=disabled",
      "notify=[]",
      // The commands that the model runs then see no key.
      "shell_environment_policy.inherit=core",
    ];
    return {
      cwd: scratch,
      args: [
        "exec",
        `--cd=${folder}`,
        // A command that one of the user's rules allows would run outside the sandbox.
        "--ignore-rules",
        "--skip-git-repo-check",
        "--ephemeral",
        "--json",
        ...FEATURES_OFF,
        ...overrides.flatMap((override) => ["-c", override]),
        ...(schema ? [`--output-schema=${await saveFile("answer.json", JSON.stringify(schema))}`] : []),
        ...(model ? [`--model=${model}`] : []),
        "-",
      ],
    };
  },

  read({ text }) {
    const events = readEvents(text);
    const message = events("item.completed").findLast(
      (event) => textAt(event, "item", "type") === "agent_message",
    );
    const turns = events("turn.completed");
    return {
      text: textAt(message, "item", "text") ?? "",
      error: textAt(events("turn.failed").at(-1), "error", "message"),
      tokens: {
        input: sumAt(turns, "usage", "input_tokens"),
        output: sumAt(turns, "usage", "output_tokens"),
        cacheRead: sumAt(turns, "usage", "cached_input_tokens"),
      },
    };
  },
};
