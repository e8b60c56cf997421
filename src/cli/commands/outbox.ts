import { paragraphs } from "../../account/phrases.ts";
import type { DeliveryView } from "../../board/operations/results.ts";
import { asCommand } from "../../board/operations/commands.ts";
import { declareAccess, declareCommand } from "../declare-command.ts";
import { addPlainCommands } from "./acts.ts";
import type { AddCommands } from "../program.ts";
import { oneLine, quoted, relativeTime } from "../render/words.ts";
import type { Ok } from "../session.ts";
import type { Paint } from "../../common/terminal.ts";

function renderDelivery(delivery: DeliveryView, paint: Paint): string {
  const { id, kind, recipient, bulletinId, createdAt, attempts, error } = delivery;
  const what = [kind, recipient, bulletinId].filter(Boolean).join(" ");
  const when = paint("dim", `queued ${relativeTime(createdAt)}, attempts: ${attempts}`);
  return `  ${id}  ${oneLine(what)}  ${when}${error === null ? "" : `\n${quoted(error, paint, "    ")}`}`;
}

function renderOutbox({ message, dead, pending, paused, workers }: Ok<"outbox">, paint: Paint): string {
  const section = (title: string, rows: DeliveryView[]): string | false =>
    rows.length > 0 && [paint("bold", title), ...rows.map((row) => renderDelivery(row, paint))].join("\n");
  const running =
    workers.length > 0 ? `Delivering: ${workers.join(", ")}.` : 'No gateway or "bulletin serve" is running.';
  return paragraphs(
    `${message} ${running}${paused ? ' Wakes are paused; "bulletin resume" sends them.' : ""}`,
    section("Dead letters", dead),
    dead.length > 0 &&
      'Fix the cause, then run "bulletin outbox resend NUMBER" or "bulletin outbox resend --all".',
    section("Waiting", pending),
  );
}

export const addOutbox: AddCommands = (program, action) => {
  const outbox = program.command("outbox").description("list waiting and failed deliveries, and resend them");
  declareAccess(outbox, "read");
  const { command, read } = declareCommand(outbox, "list", asCommand("outbox"), { isDefault: true });
  command.action(
    action(async (session) =>
      session.print(await session.call("outbox", await read(session.io)), renderOutbox),
    ),
  );
  addPlainCommands({ resend: asCommand("resend") })(outbox, action);
};
