import { inline } from "../../account/phrases.ts";
import { callerFrom } from "../../board/access/identity.ts";
import { BulletinError, usageError } from "../../common/errors.ts";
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
import type { AddCommands } from "../program.ts";
import { collect } from "../read-text.ts";
import { oneLine } from "../render/words.ts";
import type { Session } from "../session.ts";
import { declareAccess } from "../declare-command.ts";

interface InstallFlags {
  with?: string[];
  timeout?: string;
}

/** Here --as names the assistant's agent, and not who runs the command. */
function requireHuman({ io }: Session, verb: string): void {
  if (callerFrom(undefined, io.env).actor.kind !== "operator")
    throw new BulletinError(
      "forbidden",
      `Only an operator (a human) may ${verb} a hook. Ask one, and say why.`,
    );
}

async function install(session: Session, typed: string, flags: InstallFlags): Promise<void> {
  const { board, caller, io } = session;
  const name = requireHostName(typed);
  if (session.remote) throw new BulletinError("local_only", NO_REMOTE_GUARDS);
  requireHuman(session, "install");
  if (process.platform === "win32")
    throw usageError(
      `This writes a command for a POSIX shell. On Windows, add "bulletin hook ${name}" by hand.`,
    );
  const timeoutMs = flags.timeout === undefined ? undefined : readTimeout(flags.timeout);
  const [{ installHook }, setUp, hooks, doctor] = await Promise.all([
    import("../../guards/hook/install.ts"),
    import("../../guards/set-up.ts"),
    import("../../doctor/assistant-hooks.ts"),
    import("../../doctor/guards.ts"),
  ]);
  // Settings that cannot be read would have the hook block every call.
  board.settings();
  const chosen = flags.with && (await setUp.chooseReviewers(session, flags.with));
  const nameAgent = (usual: string): string =>
    caller.actor.kind === "agent" ? caller.actor.id : setUp.nameCaller(board, chosen, usual, io.env);
  const installed = installHook(name, { home: board.home, nameAgent, timeoutMs }, io.env);
  const guard = chosen && setUp.writeGuard(board, chosen);

  const { file, agentId, changed } = installed;
  const { title, nextStep } = HOOK_HOSTS[name];
  const settings = board.settings();
  const others = HOST_NAMES.filter((each) => each !== name).flatMap(
    (each) => hooks.checkHook(each, board.home, io.env).active,
  );
  const problems = [
    ...hooks.checkHook(name, board.home, io.env).findings.filter(({ code }) => code !== "hook_not_trusted"),
    ...doctor.checkHookNames(settings, [{ name, title, agentId }, ...others]),
    ...(guard ? await doctor.checkReviewers(setUp.addHostAgents(board, io.env), [agentId]) : []),
    ...(settings.guards.length === 0 ? [doctor.noteNothingGuarded(name)] : []),
  ];
  const lines = [
    `The hook is ${changed ? "now" : "already"} in ${file}. It checks ${title}'s calls as the agent ${agentId}.`,
    ...(guard ? [guard.message] : []),
    ...(!guard && settings.guards.length > 0
      ? [setUp.describeDisclosure(settings.guards.some(({ conversation }) => conversation))]
      : []),
    nextStep,
    ...problems.map(({ message, fix }) => `${message} ${fix}`),
  ];
  session.print({ status: "ok", message: lines.join("\n"), ...installed, guard });
}

/** It reads nothing in the mailroom, so that it is a way out whatever is broken there. */
async function uninstall(session: Session, typed: string): Promise<void> {
  const name = requireHostName(typed);
  requireHuman(session, "remove");
  const { uninstallHook } = await import("../../guards/hook/install.ts");
  const { file, changed, untrusted } = uninstallHook(name, session.io.env);
  const { title } = HOOK_HOSTS[name];
  const lines = [
    `The hook is no longer in ${file}. Restart any ${title} session that is open.`,
    ...(untrusted > 0
      ? [
          `Your hooks that followed it in its group have moved, and ${title} skips them until you trust them again with /hooks.`,
        ]
      : []),
    `Guards stay in ${SETTINGS_FILE}, for OpenClaw and other assistants. Remove them there if nothing else uses them.`,
  ];
  const message = changed ? lines.join("\n") : `There is no bulletin hook in ${file}.`;
  session.print({ status: "ok", message, file, changed });
}

export const addHook: AddCommands = (program, action) => {
  const hook = program.command("hook").description("make a coding assistant keep to the guards");
  hook
    .command("install")
    .description("add the hook to an assistant's settings; --as names its agent (default: its name)")
    .argument("<name>", HOST_NAMES.join(", "))
    .option(
      "--with <seats>",
      "guard risky commands, and ask these agents, groups, assistants or PROVIDER/NAME",
      collect,
    )
    .option("--timeout <duration>", "how long the assistant lets a held call wait (default: 10m)")
    .action(action(install));
  hook
    .command("uninstall")
    .description("remove the hook from an assistant's settings")
    .argument("<name>", HOST_NAMES.join(", "))
    .action(action(uninstall));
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
