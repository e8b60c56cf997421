import { realpathSync } from "node:fs";
import { foldName } from "../../config/groups.ts";
import { isIdle } from "../shell/command.ts";
import { readShell } from "../shell/read.ts";
import { findShellCall } from "../shell/tools.ts";
import { listFlagValues } from "../shell/words.ts";
import type { ToolCall } from "../match.ts";
import type { Operation } from "../../board/operation.ts";
import declaredAccess from "./command-access.json" with { type: "json" };
import { listCommandWords } from "./fail-closed.ts";

/** Who may run one of our commands. The board itself limits what an agent does with `post` and `act`. */
export interface CommandAccess {
  access: Operation["access"];
  /** Whether an agent needs it to follow, answer or contest a held call. */
  unguarded: boolean;
}

/** Generated from the commands' declarations, since loading those would slow every tool call. */
const COMMANDS = new Map(Object.entries(declaredAccess as Record<string, CommandAccess>));

const findAccess = ([command = "", second]: string[]): CommandAccess | undefined =>
  COMMANDS.get(`${command} ${second}`) ?? COMMANDS.get(command);

const PROGRAM =
  /(?:^|[\\/])(?:bulletin(?:-tools|-post)?(?:@[^/]*)?|bulletin-(?:tools[\\/]dist[\\/]cli|post)\.js)$/;

/** How to start this very installation, whatever is on the PATH. */
export const listOwnProgram = (): [string, string] => [process.execPath, realpathSync(process.argv[1] ?? "")];

export const isOwnProgram = (word: string): boolean =>
  PROGRAM.test(word) || (word.endsWith("cli.js") && word === listOwnProgram()[1]);

/** Why this agent may not run our program with these arguments, if it may not. */
export function judgeOwnCommand(
  [program = "", ...rest]: string[],
  agentId: string,
  isNamed: boolean,
): string | null {
  // A leading -- is npm's. After any other, --as is only text.
  const end = rest.indexOf("--", 1);
  const args = end < 0 ? rest : rest.slice(0, end);
  const names = listFlagValues(args, "as");
  if (names.some((name) => foldName(name) !== agentId))
    return `You are the agent ${agentId}, and may not act as another.`;
  const words = /bulletin-post/.test(program) ? ["post"] : listCommandWords(args);
  const asksForHelp = args.length <= 3 && ["--help", "-h"].includes(args.at(-1) ?? "");
  const [command = "help"] = words;
  const access = findAccess(words)?.access ?? "operator";
  if (command === "help" || asksForHelp || access === "read") return null;
  if (access === "operator")
    return "That bulletin command is for an operator (a human), and you are an agent. Ask your user to run it.";
  return isNamed || names.length > 0
    ? null
    : `Without --as, "bulletin ${command}" would act as an operator (a human). Add --as ${agentId}.`;
}

/** No guard holds such a call. A note that quotes the held command would otherwise be held in its turn. */
export function isTalkingToBoard(call: ToolCall): boolean {
  const shell = findShellCall(call);
  if (!shell || shell.isTyped) return false;
  const { commands, scripts, isWhole } = readShell(shell.text, { language: shell.language });
  const [command] = commands;
  // It is one command, with no wrapper, substitution or file to write.
  if (!command || !isWhole || commands.length > 1 || scripts.some(({ isParsed }) => !isParsed)) return false;
  const { words, wrappers, redirections } = command;
  if (wrappers.length > 0 || !redirections.every(isIdle)) return false;
  const program = [["bulletin"], listOwnProgram()].find((each) =>
    each.every((word, at) => word === words[at]),
  );
  return (
    program !== undefined && findAccess(listCommandWords(words.slice(program.length)))?.unguarded === true
  );
}
