import { existsSync, statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { key, NONE, type ValuesOf } from "../objects.ts";
import * as read from "../values.ts";
import type { AgentKind, Machine, Problem } from "./kind.ts";
import {
  checkFolder,
  findUnsetVariable,
  listKeysIn,
  listOwnVariables,
  PROGRAM_KEYS,
  type ProgramSettings,
} from "./shared.ts";

interface CommandAgent extends ProgramSettings {
  kind: "command";
  command: string[];
  timeoutMs?: number;
}

const KEYS = {
  command: key(read.argv, NONE, "The program that wakes the agent, and its arguments, as a list."),
  ...PROGRAM_KEYS,
};

/** In another folder, `["node", "check.js"]` must still run our script, and never that folder's. */
const pinFiles = (argv: string[], folder: string): string[] =>
  argv.map((word, index) => {
    const isLookedUp = index === 0 && basename(word) === word;
    const path = resolve(folder, word);
    return !isLookedUp && existsSync(path) && statSync(path).isFile() ? path : word;
  });

/** What an interpreter is given to run. Another program may read such a name in its own way, so a miss only warns. */
const SCRIPT = /^[^\s:-][^:]*\.(?:[cm]?[jt]s|py|rb|sh)$/;

function checkProgram(agent: CommandAgent, id: string, home: string, machine: Machine): Problem | null {
  const [program = "", argument = ""] = agent.command;
  const folder = agent.cwd ?? home;
  const path = basename(program) === program ? program : resolve(folder, program);
  if (!machine.findProgram(path, { ...machine.env, ...listOwnVariables(agent) })) {
    return {
      code: "missing_program",
      message: `${id} runs ${JSON.stringify(path)}, which was not found or is not executable.`,
      fix: (file) =>
        `Install it, or correct agents.${id}.command in ${file}. Give each argument as an item of its own.`,
    };
  }
  const script = resolve(folder, argument);
  if (!SCRIPT.test(argument) || existsSync(script)) return null;
  return {
    code: "missing_program",
    message: `${id} runs ${JSON.stringify(script)}, which was not found.`,
    fix: (file) => `Correct agents.${id}.command in ${file}.`,
    isDoubtful: true,
  };
}

/** A program that reads its prompt on standard input, and prints its answer. */
export const commandKind: AgentKind<CommandAgent> = {
  name: "command",
  keys: KEYS,
  read: ({ command = [], cwd, env, timeout }: ValuesOf<typeof KEYS>) => ({
    kind: "command",
    command,
    cwd,
    env,
    timeoutMs: timeout,
  }),
  actsAsPoster: true,
  waker: {
    concurrency: 8,
    usesFolder: true,
    send(agent, { agentId, bulletinId, event, cwd, timeLeftMs }, { home, run }) {
      const folder = agent.cwd ?? home;
      return run({
        argv: cwd ? pinFiles(agent.command, folder) : agent.command,
        cwd: cwd ?? folder,
        env: {
          ...listOwnVariables(agent),
          BULLETIN_HOME: home,
          BULLETIN_AGENT: agentId,
          BULLETIN_EVENT: event,
          BULLETIN_ID: bulletinId,
          ...(timeLeftMs !== null && { BULLETIN_CAUSE: bulletinId }),
        },
        timeoutMs: agent.timeoutMs,
      });
    },
  },
  listGivenKeys: (agent) => listKeysIn(listOwnVariables(agent)),
  findMissingNeed: findUnsetVariable,
  check: (agent, id, home, machine) => checkFolder(agent, id) ?? checkProgram(agent, id, home, machine),
};
