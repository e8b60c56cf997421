import { fence } from "../account/fence.ts";
import { inline, paragraphs } from "../account/phrases.ts";
import { MAX_BODY } from "../board/operations/common-fields.ts";
import { maskSecrets } from "../board/secrets.ts";
import { clip } from "../common/clip.ts";
import { BulletinError } from "../common/errors.ts";
import { isRecord } from "../config/read-file.ts";
import type { Masking } from "../masking/mask.ts";
import { blurHolds, exactKeyOfCall, findCommand } from "./call-keys.ts";
import { describeHolds } from "./held-commands.ts";
import { type Hold, listHolders, type ToolCall } from "./match.ts";

const TOPIC_LENGTH = 120;

export type MaskedCall = Awaited<ReturnType<typeof maskCall>>;

/** The call and its holds, with the secrets masked in all that `describeCall` shows of them. */
export async function maskCall(call: ToolCall, holds: readonly Hold[], masking: Masking) {
  const { tool, args, cwd } = call;
  const commands = [...new Set(holds.flatMap(({ command }) => command ?? []))];
  const shown = await maskSecrets(
    {
      call: { tool, args, cwd },
      commands: commands.map(({ text, file, folder, elsewhere }) => ({ text, file, folder, elsewhere })),
      reasons: holds.map(({ reason }) => reason),
    },
    masking,
  );
  const masked = new Map(commands.map((command, at) => [command, { ...command, ...shown.commands[at] }]));
  return {
    call: { ...call, ...shown.call },
    holds: holds.map((hold, at): Hold => ({
      ...hold,
      command: (hold.command && masked.get(hold.command)) ?? null,
      reason: shown.reasons[at] ?? hold.reason,
    })),
    blurredHolds: await blurHolds(holds, masking),
    /** Earlier releases took the exact key before masking. */
    unmaskedKey: exactKeyOfCall(call),
  };
}

/** Spells out what a reader could not see, or what would reorder the text around it. */
export const showHidden = (text: string): string =>
  text.replace(/(?![\n\t ])[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}]/gu, (hidden) =>
    hidden
      .split("")
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
      .join(""),
  );

/** A command, or any other text of several lines, is shown line by line. The rest stays JSON. */
function layOutArguments(args: unknown): { blocks: string[]; rest: unknown } {
  if (!isRecord(args)) return { blocks: [], rest: args };
  const command = findCommand(args);
  const isBlock = (entry: [string, unknown]): entry is [string, string] =>
    typeof entry[1] === "string" && (entry[1] === command || entry[1].includes("\n"));
  const entries = Object.entries(args);
  return {
    blocks: entries
      .filter(isBlock)
      .map(([name, text]) => `Its ${showHidden(inline(name))}:\n\n${fence(showHidden(text), "text")}`),
    rest: Object.fromEntries(entries.filter((entry) => !isBlock(entry))),
  };
}

/** A call as its reviewers see it. Throws if it cannot be shown whole, since nobody may approve what was cut. */
export function describeCall(call: ToolCall, holds: readonly Hold[]) {
  const { tool, cwd: folder, args = null } = call;
  const guards = listHolders(holds).map(({ name }) => name);
  const causes = showHidden(describeHolds(holds).join("\n"));
  const { blocks, rest } = layOutArguments(args);
  const others = { [blocks.length > 0 ? "otherArguments" : "arguments"]: rest };
  const json = showHidden(JSON.stringify({ guard: guards.join(", "), tool, folder, ...others }, null, 2));
  const body = paragraphs("May this tool call run?", causes, ...blocks, fence(json, "json"));
  if (body.length > MAX_BODY) {
    throw new BulletinError(
      "limit_exceeded",
      `The call takes ${body.length} characters to show, and reviewers can be shown ${MAX_BODY}. Split it into smaller calls.`,
    );
  }
  const command = findCommand(args) ?? args;
  const gist = `${tool}: ${typeof command === "string" ? command : JSON.stringify(command)}`;
  const topic = clip(showHidden(gist.replace(/\s+/g, " ").trim()), TOPIC_LENGTH);
  return { topic, body, tool: showHidden(tool), cwd: folder && showHidden(folder) };
}
