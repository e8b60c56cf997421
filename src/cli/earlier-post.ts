import { Command } from "commander";
import { PROTOCOLS, DEFAULT_PROTOCOL } from "../core/protocols/index.ts";
import { type AddCommands, EXIT, runProgram } from "./program.ts";
import type { Session } from "./session.ts";
import { oneLine } from "./render/words.ts";
import type { Io } from "../common/terminal.ts";
import { noteUndelivered } from "./undelivered.ts";

const NAME = "bulletin-post";

async function post(session: Session, flags: Record<string, string | undefined>): Promise<void> {
  const { topic, body, subscribers, protocol, urgent, id, parent, timeout, closedNotify } = flags;
  const result = await session.call("post", {
    topic,
    body,
    subscribers,
    protocol,
    urgent,
    id,
    closedNotify,
    parentId: parent,
    // The earlier command took 0, and scripts pass it for "none".
    timeout: Number(timeout) === 0 ? undefined : timeout,
    numberedChild: true,
  });
  // Scripts read the first line and the one that starts with "  ID:".
  session.print(result, ({ bulletinId, subscribers: roster, message }) =>
    [
      "Bulletin posted successfully.",
      `  ID:          ${bulletinId}`,
      `  Subscribers: ${roster.join(", ")}`,
      ...(result.duplicate || result.unreachable.length > 0 ? [`  Note:        ${oneLine(message)}`] : []),
    ].join("\n"),
  );
  await noteUndelivered(session);
}

const addFlags: AddCommands = (program, action) => {
  program
    .requiredOption("--topic <text>", "the question, in one line")
    .requiredOption("--body <text>", "the proposal, and the facts needed to judge it")
    .requiredOption("--subscribers <names>", "agents or groups, separated by commas")
    .option("--protocol <name>", `${PROTOCOLS.join(", ")} (default: ${DEFAULT_PROTOCOL})`)
    .option("--urgent", "wake busy agents too, with a short deadline")
    .option("--id <id>", "an id of your own choosing")
    .option("--parent <id>", "the bulletin that this follows from; the new id is <parent>-sub-<n>")
    .option("--timeout <minutes>", "close it as stale if it is still open after this long")
    .option("--closed-notify <target>", "a chat channel for the outcome: channel:<id>")
    .action(action(post));
};

/** The earlier plugin's command, with its flags, its output, its poster's name and its one failing exit code. */
export async function earlierPost(argv: string[], { env, stdin, stdout, stderr }: Io): Promise<number> {
  const program = new Command(NAME).description(
    'Post a bulletin. "bulletin post" does the same, with more options.',
  );
  const code = await runProgram(program, [addFlags], argv, {
    env: { ...env, USER: NAME },
    stdin,
    stdout,
    stderr,
  });
  return code === EXIT.done ? code : EXIT.failed;
}
