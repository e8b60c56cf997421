import { formatCommand, listNextSteps } from "../../account/next-steps.ts";
import type { Detail } from "../../account/views/schemas.ts";
import { type Block, command, label } from "../format/message.ts";

/** An operator will paste this, so an option that could end its quotes or add a flag is named by number. */
const optionWord = (option: string, options: string[]): string =>
  /^[\p{L}\p{N}]+([ ./+-][\p{L}\p{N}]+){0,7}$/u.test(option)
    ? `"${option}"`
    : `#${options.indexOf(option) + 1}`;

/** An imported id can hold spaces. */
export const idWord = (id: string): string => (/\s/.test(id) ? `"${id}"` : id);

export const showCommand = (id: string): Block => command(`/bulletin show ${idWord(id)}`);

/** The commands that are an operator's to settle a bulletin as it now stands. */
export function settlingCommands(detail: Detail): Block[] {
  const { id, options, escalation } = detail;
  const commands = listNextSteps(detail)
    .filter(
      ({ act, by }) =>
        (act === "fulfill" && by === "operator") ||
        act === "accept" ||
        act === "rule" ||
        ((act === "retry" || act === "contest") && escalation),
    )
    .map((step) =>
      command(`/bulletin ${formatCommand(idWord(id), step, (option) => optionWord(option, options))}`),
    );
  return commands.length === 0 ? [] : [label("To settle it:"), ...commands];
}
