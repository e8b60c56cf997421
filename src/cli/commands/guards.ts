import { inline } from "../../account/phrases.ts";
import { callerFrom } from "../../board/access/identity.ts";
import { BulletinError } from "../../common/errors.ts";
import { SETTINGS_FILE } from "../../config/settings.ts";
import {
  HOOK_HOSTS,
  HOST_NAMES,
  NO_REMOTE_GUARDS,
  readTimeout,
  requireHostName,
} from "../../guards/hook/hosts.ts";
import { describeHolds } from "../../guards/held-commands.ts";
import { findHolds, listHolders } from "../../guards/match.ts";
import { type AddCommands, usageError } from "../program.ts";
import { oneLine } from "../render/words.ts";
import type { Session } from "../session.ts";
import { declareAccess } from "../declare-command.ts";

async function install(session: Session, typed: string, { timeout }: { timeout?: string }): Promise<void> {
  const { board, caller, io } = session;
  const name = requireHostName(typed);
  if (session.remote) throw new BulletinError("local_only", NO_REMOTE_GUARDS);
  // Here --as names the assistant's agent, and not who is installing.
  if (callerFrom(undefined, io.env).actor.kind !== "operator")
    throw new BulletinError(
      "forbidden",
      "Only an operator (a human) may install a hook. Ask one, and say why.",
    );
  if (process.platform === "win32")
    throw usageError(
      `This writes a command for a POSIX shell. On Windows, add "bulletin hook ${name}" by hand.`,
    );
  const { guards } = board.settings();
  const [{ installHook }, { checkHook }] = await Promise.all([
    import("../../guards/hook/install.ts"),
    import("../../doctor/assistant-hooks.ts"),
  ]);
  const choices = {
    home: board.home,
    agentId: caller.actor.kind === "agent" ? caller.actor.id : undefined,
    timeoutMs: timeout === undefined ? undefined : readTimeout(timeout),
  };
  const installed = installHook(name, choices, io.env);
  const { title, nextStep } = HOOK_HOSTS[name];
  const problems = checkHook(name, board.home, io.env).findings.filter(
    ({ code }) => code !== "hook_not_trusted",
  );
  const lines = [
    `The hook is ${installed.changed ? "now" : "already"} in ${installed.file}. It checks ${title}'s calls as the agent ${installed.agentId}.`,
    nextStep,
    ...problems.map(({ message, fix }) => `${message} ${fix}`),
    ...(guards.length === 0
      ? [`No guard is set yet, so it holds nothing. Add guards to ${SETTINGS_FILE}.`]
      : []),
  ];
  session.print({ status: "ok", message: lines.join("\n"), ...installed });
}

export const addHook: AddCommands = (program, action) => {
  const hook = program.command("hook").description("make a coding assistant keep to the guards");
  hook
    .command("install")
    .description("add the hook to an assistant's settings; --as names its agent (default: its name)")
    .argument("<name>", HOST_NAMES.join(", "))
    .option("--timeout <duration>", "how long the assistant lets a held call wait (default: 10m)")
    .action(action(install));
  // These are declared for the help. The entry point runs them, before it loads the command line.
  for (const name of HOST_NAMES) {
    const { title, event, defaultTimeoutMs } = HOOK_HOSTS[name];
    hook
      .command(name)
      .description(
        `check ${title}'s ${event} event, on standard input; needs --as, and exits 2 to block the call`,
      )
      .option(
        "--timeout <duration>",
        `the hook's timeout in ${title} (default: ${defaultTimeoutMs / 60_000}m)`,
      )
      .action(action(() => Promise.reject(usageError("A hook must run as a process of its own."))));
  }
};

export const addGuards: AddCommands = (program, action) => {
  const parent = program.command("guards").description("check the guards, which hold risky tool calls");
  declareAccess(parent, "read", { unguarded: true })
    .command("test")
    .description("say which guards would hold a call made in this folder, and why; it posts nothing")
    .argument("<tool>", "the tool's name, such as exec or Bash")
    .argument("[text]", "the text of its argument, in quotes", "")
    .action(
      action(async (session, tool: string, text: string) => {
        const { guards } = session.board.settings();
        const { actor } = session.caller;
        const agentId = actor.kind === "agent" ? actor.id : null;
        const holds = findHolds(guards, { agentId, tool, args: text, cwd: process.cwd() });
        const holding = listHolders(holds);
        const lines = holding.flatMap(({ name, agents, subscribers }) => [
          `The guard ${inline(name)} would hold this call${agents && !agentId ? ` from ${agents.join(", ")}` : ""}, ` +
            `and ask ${subscribers.join(", ") || "nobody"}.`,
          ...describeHolds(holds.filter(({ guard }) => guard.name === name)),
        ]);
        const none = guards.length === 0 ? "No guard is set." : "No guard would hold this call.";
        const result = {
          status: "ok",
          message: lines.join("\n") || none,
          held: holding.length > 0,
          guards: holding.map(({ name }) => name),
          holds: holds.map(({ guard, reason, command }) => ({
            guard: guard.name,
            ...reason,
            command: command?.text ?? null,
            folder: command?.folder ?? null,
            file: command?.file ?? null,
          })),
        };
        session.print(result, ({ message }) => message.split("\n").map(oneLine).join("\n"));
      }),
    );
};
