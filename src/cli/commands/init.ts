import { existsSync } from "node:fs";
import { join } from "node:path";
import { paragraphs } from "../../account/phrases.ts";
import type { AddCommands } from "../program.ts";
import { collect } from "../read-text.ts";
import type { Session } from "../session.ts";
import type { Io } from "../../common/terminal.ts";
import { findStateDir } from "../../config/home.ts";
import { readHostConfig } from "../../config/host-config.ts";
import { choose, type InitFlags, writeSettingsFiles } from "../../config/init.ts";
import { createLookup, referenceFiles } from "../../config/references.ts";
import { PLATFORMS, SETTINGS_FILE } from "../../config/settings.ts";
import type { Choices } from "../../config/template.ts";
import { BulletinError } from "../../common/errors.ts";
import { some } from "../../doctor/finding.ts";
import { checkHost } from "../../doctor/host.ts";

async function interview(flags: InitFlags, { stdin, stderr }: Io, possibleSeats: string[]): Promise<Choices> {
  const { createInterface } = await import("node:readline");
  const terminal = createInterface({ input: stdin, output: stderr });
  const lines = terminal[Symbol.asyncIterator]();
  try {
    return await choose(
      flags,
      async (question) => {
        terminal.setPrompt(question);
        terminal.prompt();
        const line = await lines.next();
        if (line.done)
          throw new BulletinError("cancelled", "Nothing was written. Run it again, or use the flags.");
        return line.value;
      },
      possibleSeats,
    );
  } finally {
    terminal.close();
  }
}

async function init(
  session: Session,
  { yes, guard: reviewers, ...flags }: InitFlags & { yes?: boolean; guard?: string[] },
): Promise<void> {
  session.requireOperator("set the mailroom up");
  const {
    io,
    board: { home },
  } = session;
  const stateDir = findStateDir(home, io.env);
  const host = home === join(stateDir, "mailroom") ? readHostConfig(stateDir, io.env) : null;
  const agents = host?.agents.map(({ id }) => id) ?? [];

  const { chooseReviewers, writeGuard } = await import("../../guards/set-up.ts");
  const chosen = reviewers && (await chooseReviewers(session, reviewers));

  const exists = existsSync(join(home, SETTINGS_FILE));
  const asks = io.stdin.isTTY && !yes && !session.json && !exists;
  const { listPossibleSeats } = await import("../../config/agent-needs.ts");
  const possibleSeats = listPossibleSeats(io.env).map(({ word }) => word);
  const choices = await (asks ? interview(flags, io, possibleSeats) : choose(flags, null));
  const { tokenName } = choices;
  const needsToken = !exists && tokenName && !createLookup(io.env, referenceFiles(home, stateDir))(tokenName);
  const { written, kept } = writeSettingsFiles(home, choices, agents);
  const guard = chosen && writeGuard(session.board, chosen);

  const hasPanel = choices.panel !== undefined && kept.length === 0;
  const steps = [
    ...(needsToken ? [`Add this line to ${join(stateDir, ".env")}: ${tokenName}=<the bot's token>`] : []),
    ...(host
      ? checkHost(host, stateDir, false).flatMap(({ message, fix }) => (fix ? `${message}\n   ${fix}` : []))
      : hasPanel
        ? []
        : [`List your agents under "agents" in ${SETTINGS_FILE}, then run: bulletin serve`]),
    ...(guard && !host
      ? ["Have an assistant keep to the guard: bulletin hook install claude|codex|gemini"]
      : []),
    "Check it all with: bulletin doctor",
    ...(hasPanel || possibleSeats.length > 0
      ? [
          `Get a review with: bulletin ask QUESTION --diff${hasPanel ? "" : ` --with ${possibleSeats.join(",")}`}`,
        ]
      : []),
  ];
  const untouched = kept.filter((path) => !(guard?.changed && path === guard.file));
  const message = paragraphs(
    host
      ? `Found OpenClaw at ${host.path}, with the agents ${some(agents)}.`
      : `Found no OpenClaw that uses ${home}. If there is one, set OPENCLAW_STATE_DIR to its folder.`,
    [...written.map((path) => `Wrote ${path}`), ...untouched.map((path) => `Kept ${path} as it is`)].join(
      "\n",
    ),
    guard?.message,
    exists &&
      Object.keys(flags).length > 0 &&
      `Your ${guard ? "other " : ""}flags were not applied: edit ${SETTINGS_FILE} instead.`,
    ["Next:", ...steps.map((step, index) => `${index + 1}. ${step}`)].join("\n"),
  );
  session.print({
    status: "ok",
    message,
    home,
    host: host?.path ?? null,
    agents,
    written,
    kept: untouched,
    steps,
    guard,
  });
}

export const addInit: AddCommands = (program, action) => {
  program
    .command("init")
    .summary("write commented settings, and say what OpenClaw needs")
    .description(
      "Find OpenClaw and its agents, write the two settings files, and say what is left to do. " +
        "At a terminal it asks for what the flags leave out. It never overwrites a file, and only --guard adds to one.",
    )
    .option("--platform <name>", `${PLATFORMS.join(", ")}, or none`)
    .option("--channel <id>", "the chat channel for bulletin threads")
    .option("--escalation-channel <id>", "the chat channel for alerts (default: the same)")
    .option("--token-name <name>", "the variable that holds the bot token; without it, OpenClaw sends")
    .option("--operators <ids>", "chat user ids of the operators, separated by commas")
    .option("--panel <seats>", "the assistants and PROVIDER/NAME models that ask asks, separated by commas")
    .option("--guard <agents>", "guard risky commands, and ask these agents, groups or seats", collect)
    .option("-y, --yes", "ask nothing")
    .action(action(init));
};
