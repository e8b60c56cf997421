import { parseJson } from "../../common/parse-json.ts";
import { numberAt, readEvents, sumAt, textAt } from "../replies/output.ts";
import type { Driver } from "./driver.ts";

const AGENT = "bulletin-seat";

/** Tried with opencode 1.19.5. */
export const opencode: Driver = {
  launch({ folder, scratch, model, env }) {
    const permission = {
      "*": "deny",
      read: "allow",
      grep: "allow",
      glob: "allow",
      external_directory: { "*": "deny", [`${folder}/*`]: "allow" },
    };
    const config = {
      ...(parseJson(env.OPENCODE_CONFIG_CONTENT ?? "{}") as object),
      snapshot: false,
      share: "disabled",
      // A language server can load the repository's own plugins.
      lsp: false,
      permission,
      // An agent's rules beat the general ones, so one of the user's agents could still write.
      agent: { [AGENT]: { mode: "primary", permission } },
    };
    return {
      // Started in the repository, it would run that repository's plugins even with --pure.
      cwd: scratch,
      // Without a title, opencode spends a call on making one up.
      args: [
        "run",
        "--pure",
        `--agent=${AGENT}`,
        "--title=bulletin",
        "--format=json",
        ...(model ? [`--model=${model}`] : []),
      ],
      env: {
        // With a full context it would replace the bulletin with a summary, and vote on that.
        OPENCODE_DISABLE_AUTOCOMPACT: "1",
        OPENCODE_DISABLE_PROJECT_CONFIG: "1",
        OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
      },
    };
  },

  reportsBrokenReply: (line) => textAt(parseJson(line), "part", "reason") === "unknown",

  read({ text }) {
    const events = readEvents(text);
    const steps = events("step_finish");
    const last = steps.at(-1);
    const sum = (...keys: string[]): number => sumAt(steps, "part", ...keys);
    const [cacheRead, cacheWrite] = [sum("tokens", "cache", "read"), sum("tokens", "cache", "write")];
    const error = events("error").at(-1);
    const ending = textAt(last, "part", "reason") ?? "";
    return {
      text: events("text")
        .filter((event) => textAt(event, "part", "messageID") === textAt(last, "part", "messageID"))
        .map((event) => textAt(event, "part", "text"))
        .join("\n"),
      error:
        textAt(error, "error", "data", "message") ??
        textAt(error, "error", "name") ??
        (["length", "content-filter"].includes(ending) ? `its reply was cut off (${ending})` : undefined),
      status: numberAt(error, "error", "data", "statusCode"),
      tokens: {
        input: sum("tokens", "input") + cacheRead + cacheWrite,
        output: sum("tokens", "output") + sum("tokens", "reasoning"),
        cacheRead,
        cacheWrite,
      },
      // opencode gives 0 for a model whose price it does not know.
      cost: sum("cost") || undefined,
    };
  },
};
