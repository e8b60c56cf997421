import { inline } from "../../account/phrases.ts";
import { callerFrom } from "../../board/access/identity.ts";
import { BulletinError, usageError } from "../../common/errors.ts";
import { SETTINGS_FILE } from "../../config/settings.ts";
import { HOOK_HOSTS, HOST_NAMES, NO_REMOTE_GUARDS, requireHostName } from "../../guards/hook/hosts.ts";
import { describeHolds } from "../../guards/held-commands.ts";
import { findHolds, listHolders } from "../../guards/match.ts";
import type { HookChoices } from "../../guards/set-up.ts";
import type { AddCommands } from "../program.ts";
import { collect } from "../read-text.ts";
import { oneLine } from "../render/words.ts";
import type { Session } from "../session.ts";
import { declareAccess } from "../declare-command.ts";

/** Here --as names the assistant's agent, and not who runs the command. */
function requireHuman({ io }: Session, verb: string): void {
  if (callerFrom(undefined, io.env).actor.kind !== "operator")
    throw new BulletinError(
      "forbidden",
      `Only an operator (a human) may ${verb} a hook. Ask one, and say why.`,
    );
}

async function install(session: Session, typed: string, flags: HookChoices): Promise<void> {
  const name = requireHostName(typed);
  if (session.remote) throw new BulletinError("local_only", NO_REMOTE_GUARDS);
  requireHuman(session, "install");
  const [{ setUpHook }, { checkNewHook }] = await Promise.all([
    import("../../guards/set-up.ts"),
    import("../../doctor/guards.ts"),
  ]);
  const { lines, ...done } = await setUpHook(session, name, flags);
  const problems = await checkNewHook(session.board, { name, ...done }, session.io.env);
  lines.push(...problems.map(({ message, fix }) => `${message} ${fix}`));
  session.print({ status: "ok", message: lines.join("\n"), ...done });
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
