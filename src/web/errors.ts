import type { Fields } from "../board/arguments/arguments.ts";
import type { Failure } from "../board/operation.ts";

/** A refusal offers this beside the command that a person would use. */
const AGENTS_TOOL = "bulletin_list with agents, or ";

/** The board's refusal, with each argument called what the form calls it. */
export function explainFailure({ code, message }: Failure, fields: Fields): string {
  const [opening = "", name = ""] = /^(?:Each of )?(\w+)(?= (?:is|must|holds|was) )/.exec(message) ?? [];
  const label = Object.hasOwn(fields, name) ? fields[name]?.label : undefined;
  if (!label) return message.replace(AGENTS_TOOL, "");
  if (code === "missing_argument") return `“${label}” cannot be left empty.`;
  return `${opening === name ? "" : "Each entry in "}“${label}”${message.slice(opening.length)}`;
}
