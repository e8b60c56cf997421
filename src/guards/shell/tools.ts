import { isRecord } from "../../config/read-file.ts";
import { moveTo } from "./scope.ts";
import { joinWords } from "./words.ts";

/** What a call gives a shell to run. */
export interface ShellCall {
  /** The name by which a guard covers this tool, along with its host's other shells. */
  family: "bash" | "exec";
  text: string;
  language: "shell" | "powershell";
  /** Whether it is typed into an open session, which may be running any program, in any folder. */
  isTyped: boolean;
  folder: string | null;
  elsewhere: string | null;
  /** The arguments that are neither the text nor a caption of it. */
  otherArgs: unknown;
  captions: unknown[];
}

const COMMAND = ["command", "cmd"];
/** In the order in which OpenClaw's `process` sends them. */
const TYPED = ["data", "text", "chars", "literal", "hex", "keys"];
/** Beside a command these only label it. Elsewhere, as in a tool that files a ticket, they are the content. */
export const CAPTIONS = ["description", "title", "justification"];

const SHELL_TOOLS = [
  // Claude Code's, Gemini CLI's, and Codex's, whose hook reports each of its own as Bash.
  { family: "bash", args: COMMAND, names: /^(?:bash|monitor|powershell|run_shell_command)$/ },
  { family: "bash", args: COMMAND, names: /^(?:shell|shell_command|local_shell|exec_command)$/ },
  { family: "bash", args: TYPED, names: /^write_stdin$/ },
  // OpenClaw's. The prefixes are those of its Codex runtime.
  { family: "exec", args: COMMAND, names: /^(?:(?:gateway|sandbox|node)_)?exec$/ },
  { family: "exec", args: TYPED, names: /^(?:(?:(?:gateway|sandbox|node)_)?process|terminal)$/ },
] as const;

const KEYS: Record<string, string> = { enter: "\n", return: "\n", "c-m": "\n", "c-j": "\n", space: " " };

function readArgument(name: string, value: unknown): string {
  if (!Array.isArray(value)) return typeof value === "string" ? value : "";
  const items = value.filter((item) => typeof item !== "object").map(String);
  if (name === "hex") return Buffer.from(items.join("").replaceAll("0x", ""), "hex").toString();
  return name === "keys" ? items.map((key) => KEYS[key.toLowerCase()] ?? key).join("") : joinWords(items);
}

/** Null if the tool is no shell, or is given nothing to run. Text in place of the arguments is the command. */
export function findShellCall(call: { tool: string; args: unknown; cwd?: string | null }): ShellCall | null {
  const tool = call.tool.trim().toLowerCase();
  const shell = SHELL_TOOLS.find(({ names }) => names.test(tool));
  if (!shell) return null;
  const args = isRecord(call.args) ? call.args : { [shell.args[0] ?? ""]: call.args };
  const isTyped = shell.args === TYPED;
  const text = shell.args.flatMap((name) => readArgument(name, args[name]) || []).join(isTyped ? "" : "\n");
  if (text.trim() === "") return null;
  const elsewhere =
    tool.startsWith("node_") || args.host === "node" ? `node ${args.node ?? ""}`.trim() : null;
  // The gateway has already resolved `workdir` into the call's folder.
  const given = shell.family === "bash" ? (args.dir_path ?? args.workdir) : undefined;
  const folder = moveTo(call.cwd ?? null, typeof given === "string" ? given : ".");
  const isOther = ([name, value]: [string, unknown]): boolean =>
    isRecord(value) || !(CAPTIONS.includes(name) || shell.args.includes(name));
  return {
    family: shell.family,
    text: isTyped ? text.replace(/\r\n?/g, "\n") : text,
    language: tool === "powershell" ? "powershell" : "shell",
    isTyped,
    folder: isTyped || elsewhere ? null : folder,
    elsewhere,
    otherArgs: Object.fromEntries(Object.entries(args).filter(isOther)),
    captions: CAPTIONS.map((name) => args[name]),
  };
}
