import { parseJson } from "../../common/parse-json.ts";
import { entriesAt, numberAt, readEvents, sumAt, textAt, valueAt } from "../replies/output.ts";
import type { Driver } from "./driver.ts";

const EARLY_ENDINGS = ["max_tokens", "model_context_window_exceeded", "refusal"];

/** What its model said in a run with no result. Claude Code writes its own errors as a model's words too. */
function gatherWords(lines: string): string {
  const blocks = readEvents(lines)("assistant")
    .filter((event) => textAt(event, "message", "model") !== "<synthetic>")
    .flatMap((event) => entriesAt(event, "message", "content"));
  const words = blocks.map(([, block]) =>
    textAt(block, "name") === "StructuredOutput"
      ? JSON.stringify(valueAt(block, "input"))
      : textAt(block, "text"),
  );
  return [...new Set(words.filter(Boolean))].join("\n");
}

/** Tried with Claude Code 2.1.358. */
export const claude: Driver = {
  launch: ({ folder, model, schema }) => ({
    cwd: folder,
    args: [
      "--print",
      // These flags keep out hooks, plugins and MCP servers, whether the repository's or the user's.
      "--safe-mode",
      "--restricted",
      "--strict-mcp-config",
      "--tools=Read,Grep,Glob",
      "--permission-mode=dontAsk",
      "--no-session-persistence",
      // The result alone leaves out the words of a reply that was cut off.
      "--output-format=stream-json",
      "--verbose",
      ...(schema ? [`--json-schema=${JSON.stringify(schema)}`] : []),
      ...(model ? [`--model=${model}`] : []),
    ],
    env: {
      // By default it repeats even a refused key for minutes.
      CLAUDE_CODE_MAX_RETRIES: "2",
      // With a full context it would replace the bulletin with a summary, and vote on that.
      DISABLE_COMPACT: "1",
    },
  }),

  read({ text }) {
    const result = parseJson(text.slice(text.lastIndexOf("\n") + 1));
    const structured = valueAt(result, "structured_output");
    const said = textAt(result, "result") ?? "";
    const models = entriesAt(result, "modelUsage");
    const usages = models.map(([, usage]) => usage);
    const cacheRead = sumAt(usages, "cacheReadInputTokens");
    const cacheWrite = sumAt(usages, "cacheCreationInputTokens");
    const failed = valueAt(result, "is_error") === true;
    // Claude Code reports success for an answer that it could parse from a reply that was cut off.
    const ending = textAt(result, "stop_reason") ?? "";
    const early = EARLY_ENDINGS.includes(ending) ? `its reply was cut off (${ending})` : undefined;
    return {
      text: structured ? JSON.stringify(structured) : failed || !result ? gatherWords(text) : said,
      error: failed ? said || (textAt(result, "subtype") ?? "an error") : early,
      status: numberAt(result, "api_error_status"),
      model: models.toSorted(
        ([, a], [, b]) => sumAt([b], "outputTokens") - sumAt([a], "outputTokens"),
      )[0]?.[0],
      tokens: {
        input: sumAt(usages, "inputTokens") + cacheRead + cacheWrite,
        output: sumAt(usages, "outputTokens"),
        cacheRead,
        cacheWrite,
      },
      cost: numberAt(result, "total_cost_usd") || undefined,
    };
  },
};
