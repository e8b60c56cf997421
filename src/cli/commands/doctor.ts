import { plural } from "../../account/phrases.ts";
import { interruptibly } from "../interrupt.ts";
import { type AddCommands, EXIT } from "../program.ts";
import { oneLine } from "../render/words.ts";
import type { Session } from "../session.ts";
import type { Paint } from "../../common/terminal.ts";
import type { Finding } from "../../doctor/finding.ts";
import { declareAccess } from "../declare-command.ts";

const COLOUR = { ok: "green", warning: "yellow", error: "red" } as const;

function renderFinding({ level, check, message, fix }: Finding, paint: Paint): string {
  const line = `${paint(COLOUR[level], level.padEnd(7))}  ${check.padEnd(8)}  ${oneLine(message)}`;
  return fix === null ? line : `${line}\n${" ".repeat(19)}${paint("bold", "Fix:")} ${oneLine(fix)}`;
}

async function examineAgentNeeds({ board, io: { env } }: Session, tries: boolean): Promise<Finding[]> {
  const { checkAgentNeeds } = await import("../../doctor/agent-needs.ts");
  const settings = board.settings();
  if (!tries) return checkAgentNeeds(settings, board.home, env);
  const { trySeat } = await import("../../doctor/trial.ts");
  return interruptibly((signal) =>
    checkAgentNeeds(settings, board.home, env, (id, seat) => trySeat(settings, id, seat, env, signal)),
  );
}

export const addDoctor: AddCommands = (program, action) => {
  declareAccess(program.command("doctor"), "read")
    .summary("find out why something is not working")
    .description(
      "Check the settings, the database, OpenClaw, the workers and chat, and say how to fix what is wrong. " +
        "It sends no message, and without --try it calls no agent. It exits 1 if it finds an error.",
    )
    .option("--strict", "exit 1 on a warning too")
    .option(
      "--try",
      "have each model and assistant judge two made-up calls, which its provider may charge for",
    )
    .action(
      action(async (session, { strict, try: tries = false }: { strict?: boolean; try?: boolean }) => {
        session.requireOperator("examine the mailroom");
        const { examine } = await import("../../doctor/examine.ts");
        const findings = await examine(session.board, session.io.env);
        // Without this finding the settings could not be read, and nothing is known of the agents.
        const place = findings.findLastIndex(({ check }) => check === "agents");
        if (place >= 0) findings.splice(place + 1, 0, ...(await examineAgentNeeds(session, tries)));
        const countOf = (level: Finding["level"]) =>
          findings.filter((finding) => finding.level === level).length;
        const [errors, warnings] = [countOf("error"), countOf("warning")];
        const failed = errors > 0 || (strict === true && warnings > 0);
        const message = `${plural(errors, "error")}, ${plural(warnings, "warning")}.`;
        const verdict = failed ? { status: "error", code: "unhealthy" } : { status: "ok" };
        session.print({ ...verdict, message, findings }, (result, paint) =>
          [...result.findings.map((finding) => renderFinding(finding, paint)), "", message].join("\n"),
        );
        return failed ? EXIT.failed : EXIT.done;
      }),
    );
};
