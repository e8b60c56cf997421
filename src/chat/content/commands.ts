import type { Detail } from "../../views/schemas.ts";
import { type Block, command, label } from "../message.ts";

/** An operator will paste this, so an option that could end its quotes or add a flag is named by number. */
const choiceFlag = (option: string, index: number): string =>
  /^[\p{L}\p{N}]+([ ./+-][\p{L}\p{N}]+){0,7}$/u.test(option)
    ? `--choice "${option}"`
    : `--choice #${index + 1}`;

/** An imported id can hold spaces. */
export const idWord = (id: string): string => (/\s/.test(id) ? `"${id}"` : id);

export const showCommand = (id: string): Block => command(`/bulletin show ${idWord(id)}`);

/** The commands that settle an open bulletin as it now stands. */
export function commandsFor(detail: Detail): Block[] {
  const { options, revision, standing, waitingOn, pending } = detail;
  if (detail.status === "closed") return [];
  const id = idWord(detail.id);
  const rule = (verdict: string, ...flags: string[]): Block =>
    command(`/bulletin rule ${id} ${verdict} --revision ${revision} ${flags.join(" ")} --reason WHY`);
  const choices = options.length === 0 ? [""] : options.map(choiceFlag);
  const reserved = standing.some(({ position }) => position === "partial");
  return [
    label("To settle it:"),
    ...(waitingOn === "poster" ? [command(`/bulletin accept ${id} --revision ${revision}`)] : []),
    ...choices.map((choice) => rule("approve", choice)),
    ...(reserved ? choices.map((choice) => rule("approve", choice, "--with-conditions")) : []),
    rule("reject"),
    ...(waitingOn === "operator" && pending.length > 0 ? [command(`/bulletin retry ${id}`)] : []),
  ];
}
